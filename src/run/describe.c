#include "run/describe.h"

#include "source/motion_source.h"
#include "source/text_template.h"
#include "timeline/overlay_track.h"

static kf_ramp_info describe_ramp(const kf_timeline *timeline, const kf_timeline_item *next,
                                  int64_t frame_count, int wipe, kf_job_result *result)
{
    const bool is_end = next == timeline->items || next == timeline->items + timeline->item_count;
    return (kf_ramp_info){ .kind = is_end                ? "fade"
                                   : next->crossfades_in ? "crossfade"
                                                         : "dip",
                           .wipe = wipe == KF_NO_WIPE
                                       ? nullptr
                                       : kf_job_result_copy_string(result, timeline->wipes[wipe]),
                           .frame_count = frame_count };
}

static void add_slide(const kf_plan *plan, const kf_timeline_item *item, kf_job_result *result)
{
    const kf_timeline *timeline = &plan->timeline;
    const kf_input *input = &plan->inputs[item->slide_index];
    g_autofree char *caption =
        input->slide.caption ? kf_expand_text(input->slide.caption, input->slide.path) : nullptr;
    const kf_motion motion = kf_get_effective_motion(input, plan->canvas.size);
    const kf_slide_info slide = {
        .path = kf_job_result_copy_string(result, input->slide.path),
        .page = input->slide.path ? input->slide.page : 0,
        .title = kf_job_result_copy_string(result, input->slide.title),
        .caption = kf_job_result_copy_string(result, caption),
        .motion = motion == KF_MOTION_NONE ? nullptr : kf_get_motion_name(motion),
        .first_frame = item->first_frame,
        .frame_count = item->frame_count,
        .hold_frame_count = item->frame_count - item->head_frame_count - item->tail_frame_count,
        .in = describe_ramp(timeline, item, item->head_frame_count, item->head_wipe, result),
        .out = describe_ramp(timeline, item + 1, item->tail_frame_count, item->tail_wipe, result)
    };
    g_array_append_val(result->slides, slide);
}

static void add_overlays(const kf_plan *plan, kf_overlay_span span, kf_job_result *result)
{
    for (int i = span.first; i < span.first + span.count; i++) {
        const kf_overlay *overlay = &plan->timeline.overlays[i];
        const kf_overlay_options *options = &plan->overlays.list.items[overlay->index];
        if (options->kind == KF_OVERLAY_CAPTION)
            continue;
        const kf_range frames = kf_overlay_get_frames(overlay);
        kf_overlay_info info = { .first_frame = frames.first,
                                 .frame_count = kf_range_get_count(frames) };
        if (options->kind == KF_OVERLAY_IMAGE) {
            info.path = kf_job_result_copy_string(result, options->content);
        } else {
            g_auto(kf_text_block) block =
                kf_overlay_set_create_text(&plan->overlays, overlay->index);
            info.text = kf_job_result_copy_string(result, block.text);
        }
        if (!result->overlays)
            result->overlays = g_array_new(false, false, sizeof(kf_overlay_info));
        g_array_append_val(result->overlays, info);
    }
}

static GArray *describe_chunks(const GArray *chunks)
{
    GArray *infos = g_array_new(false, false, sizeof(kf_chunk_info));
    for (guint i = 0; i < chunks->len; i++) {
        const kf_chunk *chunk = &g_array_index(chunks, kf_chunk, i);
        const kf_chunk_info info = {
            .first_frame = chunk->frames.first,
            .frame_count = kf_range_get_count(chunk->frames) * (chunk->repeat_count + 1),
            .action = kf_chunk_is_copied(chunk) ? KF_STREAM_COPY : KF_STREAM_ENCODE
        };
        g_array_append_val(infos, info);
    }
    return infos;
}

void kf_describe_plan(const kf_plan *plan, kf_job_result *result)
{
    const kf_timeline *timeline = &plan->timeline;
    const bool writes_clip_to_video = plan->caps.codec && plan->streams->len;
    result->frame_count = plan->output_frame_count;
    result->copied_frame_count = writes_clip_to_video ? plan->copied_frame_count : KF_UNSET;
    result->frame_size = plan->canvas.padded_size;
    result->fps = (double)timeline->rate.num / timeline->rate.den;
    result->seconds = kf_timeline_frames_to_seconds(timeline, kf_range_get_count(plan->range));
    if (!plan->job->dry_run)
        return;
    result->slides = g_array_new(false, false, sizeof(kf_slide_info));
    for (int i = 0; i < plan->input_count; i++) {
        const kf_timeline_item *item = &timeline->items[i + timeline->loops];
        add_slide(plan, item, result);
        add_overlays(plan, item->overlays, result);
    }
    add_overlays(plan, timeline->global_overlays, result);
    if (writes_clip_to_video) {
        result->chunks = describe_chunks(plan->video.chunks);
        result->streams = g_array_ref(plan->streams);
    }
}

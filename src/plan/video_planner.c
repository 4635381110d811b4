#include "plan/video_planner.h"

#include "plan/chunk_plan.h"
#include "plan/copy_module.h"
#include "source/clip_source.h"
#include "timeline/camera.h"

#include <math.h>

static bool has_clip_format(const kf_plan *plan, const kf_video_info *clip)
{
    kf_pixel_format drawn = plan->caps.format;
    /* Each ProRes frame is independent, and does not state its depth. */
    if (clip->codec == KF_CODEC_PRORES)
        drawn.depth = clip->format.depth;
    return kf_format_equal(drawn, clip->format) &&
           !(clip->orientation.transposes && drawn.layout == KF_YUV422);
}

/* Why none of a clip's packets can be copied, as far as that is known without reading them. */
static const char *find_copy_obstacle(const kf_plan *plan, const kf_input *input)
{
    const kf_job *job = plan->job;
    const kf_video_info *clip = kf_clip_get_info(input);
    const kf_rate rate = plan->timeline.rate;
    if (!clip)
        return "it is not a clip";
    if (job->reencode)
        return "--reencode was given";
    /* Parts are joined later, which needs identical headers. */
    if (job->frame_range.first != 0 || job->frame_range.last != KF_LAST_FRAME)
        return "--frames was given";
    if (clip->codec == KF_CODEC_AV1 || clip->codec == KF_CODEC_OTHER)
        return "only H.264, HEVC, VP9 and ProRes can be spliced";
    if (clip->codec != plan->caps.codec->id)
        return "the output has another codec";
    if (!has_clip_format(plan, clip))
        return "the output has another pixel format";
    if (clip->is_interlaced)
        return "it is interlaced";
    const bool has_square_pixels =
        kf_size_equal(input->size, kf_orient_size(clip->orientation, clip->size));
    /* Everything else is drawn with square pixels. */
    if (!has_square_pixels && (plan->input_count > 1 || job->size.width || job->size.height))
        return "its pixels are not square, and the job has other slides or --size";
    if (!kf_size_equal(plan->canvas.size, input->size) ||
        !kf_size_equal(kf_size_round_up_to_even(clip->size), clip->size))
        return "the output has another size";
    if (rate.num != clip->rate.num || rate.den != clip->rate.den)
        return "the output has another frame rate";
    if (!kf_orientation_is_upright(clip->orientation) && !plan->video.container->stores_rotation)
        return "the output cannot store its rotation";
    return nullptr;
}

/* Makes the encoders imitate the clip. A colour tag that it lacks stays unspecified, or a player's
 * guess might change at the splice point. */
static void match_copied_stream(kf_video_plan *video, const kf_copy_plan *copy)
{
    const kf_video_info *clip = kf_clip_get_info(copy->model);
    kf_encoder_settings *settings = &video->encoder;
    video->copy_source = copy->source;
    settings->is_splice = true;
    settings->h264_splice = copy->h264_limits;
    settings->hevc_splice = copy->hevc_limits;
    settings->quality = KF_QUALITY_HIGH;
    settings->size = clip->size;
    settings->orientation = clip->orientation;
    settings->format.tags.primaries = copy->stated_tags.primaries;
    settings->format.tags.transfer = copy->stated_tags.transfer;
    settings->format.tags.matrix = copy->stated_tags.matrix;
}

/* A transition or an overlay adds content, so the clip's rate is no measure of it. */
static kf_source_rate get_source_rate(const kf_plan *plan, const kf_video_info *clip)
{
    const kf_timeline *timeline = &plan->timeline;
    if (plan->job->quality == KF_QUALITY_HIGH || timeline->item_count > 1 ||
        timeline->items->overlays.count || timeline->global_overlays.count)
        return (kf_source_rate){};
    return (kf_source_rate){ .bit_rate = clip->bit_rate, .max_packet_size = clip->max_packet_size };
}

static void add_encoded_chunks(const kf_plan *plan, kf_range range, GArray *chunks)
{
    if (!plan->caps.codec->is_intra_only)
        kf_plan_chunks(&plan->timeline, range, chunks);
    else if (range.first <= range.last)
        g_array_append_vals(chunks, &(kf_chunk){ .frames = range }, 1);
}

/* Leaves copy->chunks null if no input is in the output's format. */
static bool plan_copies(kf_plan *plan, kf_copy_plan *copy, kf_error *err)
{
    g_autofree const char **obstacles = g_new(const char *, (size_t)plan->input_count);
    bool has_candidate = false;
    for (int i = 0; i < plan->input_count; i++) {
        obstacles[i] = find_copy_obstacle(plan, &plan->inputs[i]);
        has_candidate |= !obstacles[i];
    }
    if (has_candidate) {
        const kf_copy_request request = { .timeline = &plan->timeline,
                                          .inputs = plan->inputs,
                                          .input_count = plan->input_count,
                                          .obstacles = obstacles };
        const kf_copy_module *module = kf_module_load("copy", err);
        if (!module || !module->plan(&request, copy, err))
            return false;
    }
    for (guint i = 0; i < plan->streams->len; i++) {
        kf_stream_mapping *stream = &g_array_index(plan->streams, kf_stream_mapping, i);
        if (stream->kind != KF_STREAM_VIDEO || stream->action == KF_STREAM_DROP)
            continue;
        stream->reason = (has_candidate ? copy->obstacles : obstacles)[stream->input_index];
        stream->action = stream->reason ? KF_STREAM_ENCODE : KF_STREAM_COPY;
    }
    if (copy->model) {
        match_copied_stream(&plan->video, copy);
        plan->video.copy_source.keeps_all_sei = plan->job->metadata == KF_METADATA_ALL;
        const kf_video_info *clip = kf_clip_get_info(copy->model);
        plan->video.encoder.source_rate = get_source_rate(plan, clip);
        const kf_size size = kf_orient_size(clip->orientation, clip->size);
        plan->canvas.keeps_chroma_siting = true;
        plan->canvas.keeps_pixel_aspect = !kf_size_equal(size, plan->canvas.size);
        plan->canvas.size = plan->canvas.padded_size = size;
    }
    return true;
}

static void add_chunks(kf_plan *plan, const GArray *copied_chunks)
{
    kf_range rest = plan->range;
    for (guint i = 0; copied_chunks && i < copied_chunks->len; i++) {
        const kf_chunk *chunk = &g_array_index(copied_chunks, kf_chunk, i);
        add_encoded_chunks(plan, (kf_range){ rest.first, chunk->frames.first - 1 },
                           plan->video.chunks);
        g_array_append_vals(plan->video.chunks, chunk, 1);
        rest.first = chunk->frames.last + 1;
        /* Copied packets keep their timestamps, so at a variable rate they are fewer. */
        plan->copied_frame_count += chunk->copy.packet_count;
        plan->output_frame_count += chunk->copy.packet_count - kf_range_get_count(chunk->frames);
    }
    add_encoded_chunks(plan, rest, plan->video.chunks);
}

static void extend_content_range(kf_encoder_settings *settings, const GArray *chunks)
{
    for (guint i = 0; i < chunks->len; i++) {
        const kf_content content = g_array_index(chunks, kf_chunk, i).content;
        settings->min_content = MIN(settings->min_content, content);
        settings->max_content = MAX(settings->max_content, content);
    }
}

/* An automatic focus is not known yet, but barely affects the speed. */
static kf_item_motion estimate_motion(const kf_plan *plan, const kf_timeline_item *item)
{
    if (item->playback != KF_PLAYBACK_MOVING)
        return (kf_item_motion){};
    const kf_input *input = &plan->inputs[item->slide_index];
    kf_camera camera =
        kf_camera_choose(&input->slide, input->index, input->size, plan->canvas.padded_size);
    kf_camera_set_path(&camera,
                       (kf_focus){ .kind = KF_FOCUS_POINT, .x = KF_ONE / 2, .y = KF_ONE / 2 },
                       kf_timeline_frames_to_seconds(&plan->timeline, item->source_frame_count));
    const double distance = hypot(camera.last.offset[0] - camera.first.offset[0],
                                  camera.last.offset[1] - camera.first.offset[1]);
    return (kf_item_motion){ .speed = distance / (double)MAX(item->source_frame_count, 1),
                             .is_zoom = camera.first.scale != camera.last.scale };
}

bool kf_plan_video(kf_plan *plan, kf_error *err)
{
    const kf_timeline *timeline = &plan->timeline;
    kf_video_plan *video = &plan->video;
    *video = (kf_video_plan){
        .container = kf_find_container_format(plan->target.path),
        .encoder = { .output_path = plan->target.path,
                     .codec = plan->caps.codec,
                     .format = plan->caps.coded_format,
                     .size = plan->canvas.padded_size,
                     .quality = plan->job->quality,
                     .timeline = timeline,
                     .frames = plan->range,
                     .motions = g_new(kf_item_motion, (size_t)timeline->item_count),
                     .min_content = KF_CONTENT_VIDEO },
        .chunks = g_array_new(false, false, sizeof(kf_chunk)),
    };
    for (int i = 0; i < timeline->item_count; i++)
        video->encoder.motions[i] = estimate_motion(plan, &timeline->items[i]);

    kf_copy_plan copy = {};
    const bool ok = plan_copies(plan, &copy, err);
    if (ok)
        add_chunks(plan, copy.chunks);
    kf_copy_plan_release(&copy);
    extend_content_range(&video->encoder, video->chunks);
    /* Parts can be joined by copying only if their parameter sets agree. */
    if (kf_range_get_count(plan->range) < timeline->frame_count) {
        g_autoptr(GArray) all_chunks = g_array_new(false, false, sizeof(kf_chunk));
        add_encoded_chunks(plan, (kf_range){ 0, timeline->frame_count - 1 }, all_chunks);
        extend_content_range(&video->encoder, all_chunks);
    }
    /* In HEVC, x265's chunks of motion or clips could not share the parameter sets. */
    const kf_codec codec = plan->caps.codec->id;
    video->encoder.interpolates =
        !plan->job->reencode &&
        (codec == KF_CODEC_H264 ||
         (codec == KF_CODEC_HEVC && video->encoder.max_content == KF_CONTENT_STILLS));
    return ok;
}

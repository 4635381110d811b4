#include "plan/clip_properties.h"

#include "source/clip_source.h"
#include "source/transparency.h"

static bool is_accepted(const kf_plan *plan, kf_caps_query *query_caps, const kf_job *job)
{
    kf_sink_caps caps;
    kf_error ignored;
    return query_caps(
        &(kf_sink_request){ .job = job, .target = &plan->target, .model_clip = plan->inputs },
        &caps, &ignored);
}

static void add_note(const kf_plan *plan, GPtrArray *notes, const kf_input *input,
                     const char *property)
{
    if (notes && plan->job->out)
        g_ptr_array_add(notes, g_strdup_printf("%s: %s does not keep its %s", input->slide.path,
                                               plan->target.path, property));
}

static bool keep_transparency(kf_plan *plan, kf_caps_query *query_caps, GPtrArray *notes,
                              kf_error *err)
{
    kf_input *input = plan->inputs;
    kf_job job = *plan->job;
    const kf_slide *slide = job.list_slide_count ? job.list_slides : &job.defaults;
    if (job.has_color || slide->background.kind != KF_BACKGROUND_DEFAULT)
        return true;
    job.color = (kf_color){};
    const bool can_keep = is_accepted(plan, query_caps, &job);
    bool is_transparent = false;
    /* A warning alone does not justify decoding every frame twice. */
    if (!kf_find_transparency(input, can_keep ? INT64_MAX : 1, &is_transparent, err))
        return false;
    if (is_transparent && can_keep)
        plan->resolved_job.color = input->slide.background.color = job.color;
    else if (is_transparent)
        add_note(plan, notes, input, "transparency");
    return true;
}

static void keep_depth(kf_plan *plan, kf_caps_query *query_caps, GPtrArray *notes)
{
    static const int high_depths[] = { 16, 10 };
    kf_job job = *plan->job;
    if (job.depth || plan->inputs->format.depth <= 8)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(high_depths); i++) {
        job.depth = high_depths[i];
        if (is_accepted(plan, query_caps, &job)) {
            plan->resolved_job.depth = job.depth;
            return;
        }
    }
    plan->resolved_job.depth = 8;
    add_note(plan, notes, plan->inputs, "bit depth");
}

bool kf_plan_depth_and_alpha(kf_plan *plan, kf_caps_query *query_caps, GPtrArray *notes,
                             kf_error *err)
{
    plan->resolved_job = *plan->job;
    plan->job = &plan->resolved_job;
    if (!keep_transparency(plan, query_caps, notes, err))
        return false;
    keep_depth(plan, query_caps, notes);
    return true;
}

void kf_match_golden_pixel_aspect(kf_plan *plan)
{
    const kf_video_info *clip = plan->input_count == 1 ? kf_clip_get_info(plan->inputs) : nullptr;
    if (!clip || plan->job->out || plan->target.kind != KF_TARGET_VIDEO ||
        clip->pixel_aspect.num == clip->pixel_aspect.den ||
        !kf_size_equal(plan->canvas.size, plan->inputs->size))
        return;
    kf_error ignored; /* the check reports an unreadable golden */
    kf_video_info golden;
    const kf_video_module *module = kf_video_module_load(&ignored);
    if (module && module->probe(plan->target.path, nullptr, &golden, &ignored) &&
        golden.pixel_aspect.num != golden.pixel_aspect.den &&
        kf_size_equal(golden.size, clip->size)) {
        plan->canvas.size = plan->canvas.padded_size =
            kf_orient_size(clip->orientation, clip->size);
        plan->canvas.keeps_pixel_aspect = true;
    }
}

/* Whether the output's frame is the whole picture of its only input, and nothing else. */
static bool fills_frame(const kf_plan *plan, const kf_input *input)
{
    kf_canvas canvas = plan->canvas;
    canvas.fit = input->slide.fit;
    return plan->input_count == 1 &&
           (canvas.keeps_pixel_aspect ||
            kf_size_equal(kf_canvas_get_placement(&canvas, input->size).scaled, canvas.size));
}

/* HDR10+ states each scene's peak levels, which remain limits if frames only become darker. */
static bool can_keep_hdr10_plus(const kf_plan *plan)
{
    const uint8_t *color = plan->job->color.rgba;
    return plan->input_count == 1 && !plan->overlays.list.count &&
           !(color[0] | color[1] | color[2]) && plan->video.encoder.codec->id == KF_CODEC_HEVC &&
           kf_format_is_hdr(plan->video.encoder.format);
}

/* Returns the kf_display_metadata flags that hold for every frame of the output. */
static unsigned get_kept_flags(const kf_plan *plan, const kf_input *input)
{
    const kf_video_plan *video = &plan->video;
    unsigned flags = 0;
    const bool is_model = plan->input_count == 1 ||
                          (video->encoder.is_splice &&
                           strcmp(video->copy_source.header_paths[0], input->slide.path) == 0);
    if (is_model && kf_format_is_hdr(video->encoder.format) == kf_format_is_hdr(input->format))
        flags |= KF_DISPLAY_HDR10;
    const bool stores_stereo_mode =
        video->container->is_matroska ||
        !(kf_clip_get_info(input)->display_metadata & KF_DISPLAY_STEREO_NEEDS_MATROSKA);
    if (fills_frame(plan, input))
        flags |= KF_DISPLAY_PROJECTION | (stores_stereo_mode ? KF_DISPLAY_STEREO : 0);
    /* The rest are SEI messages, which copied packets keep. */
    if (!kf_codec_has_nal_units(video->encoder.codec->id))
        return flags;
    if (plan->copied_frame_count == plan->output_frame_count || can_keep_hdr10_plus(plan))
        flags |= KF_DISPLAY_HDR10_PLUS;
    return flags | KF_DISPLAY_CAPTIONS;
}

void kf_plan_display_metadata(kf_plan *plan, GPtrArray *notes)
{
    static const struct {
        kf_display_metadata flag;
        const char *name;
    } properties[] = {
        { KF_DISPLAY_HDR10, "HDR10 mastering and light levels" },
        { KF_DISPLAY_PROJECTION, "360-degree projection" },
        { KF_DISPLAY_STEREO, "stereo mode" },
        { KF_DISPLAY_CAPTIONS, "closed captions; use --codec h264 or hevc in .mp4, .mov or .mkv" },
        { KF_DISPLAY_HDR10_PLUS, "HDR10+ metadata on encoded frames" },
        { KF_DISPLAY_DOLBY_VISION, "Dolby Vision metadata; the base layer is used" },
    };
    plan->video.encoder.inputs = plan->inputs;
    for (const kf_input *input = plan->inputs; input < plan->inputs + plan->input_count; input++) {
        const kf_video_info *clip = kf_clip_get_info(input);
        if (!clip)
            continue;
        const unsigned kept_flags = clip->display_metadata & get_kept_flags(plan, input);
        if (kept_flags & (KF_DISPLAY_HDR10 | KF_DISPLAY_PROJECTION | KF_DISPLAY_STEREO))
            plan->video.encoder.display = (kf_display_source){ input->slide.path, kept_flags };
        plan->video.encoder.frame_metadata |=
            kept_flags & (KF_DISPLAY_CAPTIONS | KF_DISPLAY_HDR10_PLUS);
        for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
            if (clip->display_metadata & ~kept_flags & properties[i].flag)
                add_note(plan, notes, input, properties[i].name);
        }
    }
}

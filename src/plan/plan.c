#include "plan/plan.h"

#include "audio/audio_module.h"
#include "compare/engine/check_sink.h"
#include "plan/clip_defaults.h"
#include "plan/clip_properties.h"
#include "plan/frame_size.h"
#include "plan/input_list.h"
#include "plan/narration.h"
#include "plan/sequence_hint.h"
#include "plan/start_number.h"
#include "plan/stream_map.h"
#include "plan/video_planner.h"
#include "source/clip_source.h"
#include "source/input.h"
#include "source/mask.h"
#include "timeline/overlay_track.h"
#include "util/module.h"

static kf_target parse_target(const kf_job *job)
{
    return job->out ? kf_target_parse(job->out, job->batch_names)
                    : kf_parse_golden_target(job->golden, job->batch_names);
}

static bool query_caps(const kf_sink_request *request, kf_sink_caps *caps, kf_error *err)
{
    return (request->job->out ? kf_output_query_caps : kf_check_query_caps)(request, caps, err);
}

static bool check_audio_options(const kf_plan *plan, kf_error *err)
{
    const kf_job *job = plan->job;
    if (job->audio.paths && !plan->caps.takes_audio)
        return kf_fail(err, KF_ERR_USAGE,
                       "--audio: %s cannot store audio; write one of .mp4, .webm, .mov, .mkv",
                       plan->target.path);
    if (!job->audio.paths && (job->timing.seconds == KF_DURATION_FROM_AUDIO || job->audio.loop))
        return kf_fail(err, KF_ERR_USAGE, "%s: there is no audio; add --audio FILE",
                       job->audio.loop ? "--audio-loop" : "--seconds audio");
    if (!job->audio.paths && job->audio.volume != 0)
        return kf_fail(err, KF_ERR_USAGE,
                       "--volume: is the gain of --audio; add --audio FILE, or put --volume on a "
                       "clip's line in --slides");
    return true;
}

static bool has_clips(const kf_plan *plan)
{
    bool found = false;
    for (int i = 0; i < plan->input_count; i++)
        found |= plan->inputs[i].playback == KF_PLAYBACK_CLIP;
    return found;
}

static kf_rate get_output_rate(const kf_plan *plan);

bool kf_plan_init(kf_plan *plan, const kf_job *job, GPtrArray *notes, kf_error *err)
{
    *plan = (kf_plan){ .job = job, .target = parse_target(job) };
    return query_caps(&(kf_sink_request){ .job = job, .target = &plan->target }, &plan->caps,
                      err) &&
           check_audio_options(plan, err) && kf_plan_find_inputs(plan, notes, err) &&
           kf_check_trims(job, plan->inputs, plan->input_count, err) &&
           kf_plan_start_number(plan, get_output_rate(plan), err);
}

static bool measures_audio(const kf_job *job)
{
    return job->audio.paths && (job->timing.seconds == KF_DURATION_FROM_AUDIO || job->dry_run);
}

bool kf_plan_timing_reads_media(const kf_plan *plan)
{
    return measures_audio(plan->job) || has_clips(plan) || kf_plan_has_narration(plan);
}

static bool probe_inputs(const kf_plan *plan, bool selects_clips, GPtrArray *notes, kf_error *err)
{
    /* A golden video is compared with the frames that the same job would write to it. */
    const bool has_audio_track = plan->caps.takes_audio || plan->target.kind == KF_TARGET_VIDEO;
    for (kf_input *input = plan->inputs; input < plan->inputs + plan->input_count; input++) {
        input->keeps_audio = has_audio_track && !input->slide.mute;
        if ((input->playback == KF_PLAYBACK_CLIP) == selects_clips &&
            !input->ops->probe(input, plan->job, notes, err))
            return false;
    }
    return true;
}

/* Requires a job with a clip. */
static bool may_have_ramps(const kf_plan *plan)
{
    const kf_timing *timing = &plan->job->timing;
    const bool has_durations = timing->fade_in != KF_UNSET || timing->fade_out != KF_UNSET;
    return plan->input_count > 1 || timing->loop ||
           (has_durations ? timing->fade_in > 0 || timing->fade_out > 0
                          : timing->fade != KF_FADE_NONE);
}

/* --fps, else the sink's default, else the highest rate of any clip, so that no frame is dropped.
 */
static kf_rate get_output_rate(const kf_plan *plan)
{
    enum { DEFAULT_FPS = 30 };
    if (plan->job->timing.rate.num)
        return plan->job->timing.rate;
    if (plan->caps.default_rate.num)
        return plan->caps.default_rate;
    kf_input *clip = kf_find_fastest_clip(plan);
    if (!clip)
        return (kf_rate){ DEFAULT_FPS, 1 };
    if (may_have_ramps(plan))
        kf_clip_raise_rate_for_fades(clip);
    return kf_rate_decimate(clip->rate, plan->caps.max_fps);
}

static bool resolve_timing(const kf_plan *plan, kf_timing *timing, kf_error *err)
{
    *timing = plan->job->timing;
    timing->rate = get_output_rate(plan);
    if (!measures_audio(plan->job))
        return true;
    const kf_audio_module *audio = kf_module_load("audio", err);
    kf_decimal seconds = 0;
    if (!audio || !audio->measure(plan->job->audio.paths, &seconds, err))
        return false;
    if (timing->seconds == KF_DURATION_FROM_AUDIO)
        timing->seconds = seconds;
    return true;
}

static bool build_timeline(kf_plan *plan, const kf_timing *timing, kf_error *err)
{
    g_autofree kf_slide_timing *slide_timings = g_new(kf_slide_timing, (size_t)plan->input_count);
    for (int i = 0; i < plan->input_count; i++) {
        kf_input *input = &plan->inputs[i];
        kf_clip_assign_frames(input, timing->rate);
        slide_timings[i] = (kf_slide_timing){ .slide = &input->slide, .playback = input->playback };
        if (!kf_input_get_duration(input, timing->rate, &slide_timings[i].clip_seconds, err))
            return false;
    }
    const bool is_high_bit_depth = plan->caps.format.depth > 8;
    const kf_schedule requested = {
        .timing = timing,
        .slide_timings = slide_timings,
        .slide_count = plan->input_count,
        .closing_wipe = plan->job->defaults.transition.wipe,
        .is_duration_from_audio =
            plan->job->timing.seconds == KF_DURATION_FROM_AUDIO || kf_plan_has_narration(plan),
        .full_level = is_high_bit_depth || plan->caps.rounds_once ? UINT16_MAX : UINT8_MAX,
        .prefers_repeats =
            !is_high_bit_depth && plan->caps.rounds_once && plan->caps.codec->prefers_repeats
    };
    const bool fits = kf_timeline_init(&plan->timeline, &requested, err);
    return kf_check_missing_sequence_option(plan, fits, err) &&
           kf_timeline_add_overlays(&plan->timeline, plan->overlays.list, err);
}

static bool probe_clips(kf_plan *plan, GPtrArray *notes, kf_error *err)
{
    if (!probe_inputs(plan, true, notes, err))
        return false;
    if (plan->input_count == 1 && plan->inputs->playback == KF_PLAYBACK_CLIP &&
        !kf_plan_depth_and_alpha(plan, query_caps, notes, err))
        return false;
    kf_sink_request request = { .job = plan->job,
                                .target = &plan->target,
                                .model_clip = kf_find_model_clip(plan) };
    for (int i = 0; i < plan->input_count; i++)
        request.has_images |= plan->inputs[i].playback != KF_PLAYBACK_CLIP;

    return !request.model_clip || query_caps(&request, &plan->caps, err);
}

kf_rate kf_find_output_rate(const kf_job *job)
{
    kf_plan plan = { .job = job };
    kf_error ignored_error;
    const bool is_probed = !job->timing.rate.num &&
                           kf_plan_init(&plan, job, nullptr, &ignored_error) &&
                           probe_clips(&plan, nullptr, &ignored_error);
    const kf_rate rate = get_output_rate(is_probed ? &plan : &(kf_plan){ .job = job });
    kf_plan_release(&plan);
    return rate;
}

bool kf_plan_timeline(kf_plan *plan, GPtrArray *notes, kf_error *err)
{
    const kf_job *job = plan->job;
    kf_timing timing;
    if (!probe_clips(plan, notes, err) || !resolve_timing(plan, &timing, err) ||
        !kf_plan_narration(plan, timing.rate, notes, err) || !build_timeline(plan, &timing, err) ||
        !kf_timeline_resolve_range(&plan->timeline, job->frame_range, &plan->range, err))
        return false;
    kf_suggest_sequence_option(plan, notes);
    if (notes && plan->timeline.has_skipped_transition)
        g_ptr_array_add(notes, g_strdup_printf("%s: skipped a fade or transition that is too short "
                                               "for %.5g fps; lengthen it or raise --fps",
                                               plan->target.path,
                                               (double)timing.rate.num / timing.rate.den));
    if (plan->caps.holds_one_frame && kf_range_get_count(plan->range) > 1)
        return kf_fail(
            err, KF_ERR_USAGE,
            "%s: stores only one frame; choose it with --frames N, or name a directory/ or "
            "name_%%04d.png",
            plan->target.path);
    return true;
}

static bool check_wipes(const kf_plan *plan, kf_error *err)
{
    for (const char *const *wipe = plan->timeline.wipes; *wipe; wipe++) {
        if (!kf_wipe_check(*wipe, err))
            return false;
    }
    return true;
}

static bool has_only_stills(const kf_timeline *timeline)
{
    for (int i = 0; i < timeline->item_count; i++) {
        if (timeline->items[i].playback != KF_PLAYBACK_STILL)
            return false;
    }
    return true;
}

/* Rounding to 8 bits both before and after the fade tints flat areas and widens bands. 16-bit
 * inputs are too slow unless all items are stills. */
static kf_pixel_format choose_input_format(const kf_plan *plan)
{
    kf_pixel_format format = kf_format_get_blend_input(plan->caps.format);
    if (plan->timeline.full_level == UINT16_MAX && has_only_stills(&plan->timeline))
        format.depth = 16;
    return format;
}

bool kf_plan_output(kf_plan *plan, GPtrArray *notes, kf_error *err)
{
    kf_size size;
    kf_plan_streams(plan, notes);
    if (!probe_inputs(plan, false, notes, err) || !check_wipes(plan, err) ||
        !kf_choose_frame_size(plan, notes, &size, err))
        return false;
    plan->canvas =
        (kf_canvas){ .size = size,
                     .padded_size =
                         plan->caps.needs_even_size ? kf_size_round_up_to_even(size) : size,
                     .format = choose_input_format(plan) };
    kf_restore_exact_aspects(plan);
    if (!kf_overlay_set_probe(&plan->overlays, &plan->canvas, notes, err))
        return false;
    plan->audio =
        (kf_mixer_setup){ .options = &plan->job->audio,
                          .sets_duration = plan->job->timing.seconds == KF_DURATION_FROM_AUDIO,
                          .timeline = &plan->timeline,
                          .inputs = plan->inputs,
                          .input_count = plan->input_count,
                          .range = plan->range,
                          .sample_rate = KF_DEFAULT_SAMPLE_RATE,
                          .source_tracks = g_array_new(false, false, sizeof(int)) };
    kf_match_golden_pixel_aspect(plan);
    plan->output_frame_count = kf_range_get_count(plan->range);
    if (plan->caps.codec && !kf_plan_video(plan, err))
        return false;
    if (plan->caps.codec)
        kf_plan_display_metadata(plan, notes);
    return kf_plan_contents(plan, notes, err);
}

void kf_plan_release(kf_plan *plan)
{
    for (int i = 0; i < plan->input_count; i++)
        kf_input_release(&plan->inputs[i]);
    g_free(plan->inputs);
    kf_overlay_set_release(&plan->overlays);
    g_clear_pointer(&plan->scan_entries, g_ptr_array_unref);
    g_clear_pointer(&plan->files, g_ptr_array_unref);
    g_clear_pointer(&plan->video.chunks, g_array_unref);
    kf_release_contents(&plan->video.contents);
    g_clear_pointer(&plan->audio.source_tracks, g_array_unref);
    g_clear_pointer(&plan->streams, g_array_unref);
    g_free(plan->video.encoder.motions);
    kf_timeline_release(&plan->timeline);
    kf_target_release(&plan->target);
}

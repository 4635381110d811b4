#include "source/input.h"

#include "source/clip_detection.h"
#include "source/clip_source.h"
#include "source/motion_source.h"
#include "source/sequence_source.h"
#include "source/title_source.h"
#include "util/path.h"

static bool is_only_operand(const char *path, const kf_job *job)
{
    return !job->list_slide_count && job->inputs[0] && !job->inputs[1] &&
           strcmp(path, job->inputs[0]) == 0;
}

static const kf_source_ops *choose_source(const kf_slide *slide, const kf_job *job)
{
    const kf_scan_options *options = &job->scan;
    const char *path = slide->path;
    if (!path)
        return &kf_title_source;
    if ((options->sequence && strcmp(path, "-") != 0 && kf_is_directory(path)) ||
        kf_is_sequence_pattern(path))
        return &kf_sequence_source;
    if (kf_is_video(path) ||
        ((options->clips || is_only_operand(path, job)) && kf_is_animation(path)))
        return &kf_clip_source;
    return slide->motion == KF_MOTION_NONE ? &kf_still_source : &kf_motion_source;
}

kf_input kf_input_create(const kf_slide *slide, int index, const kf_job *job)
{
    kf_input input = { .slide = *slide, .index = index };
    kf_slide_resolve(&input.slide, job->color);
    input.ops = choose_source(&input.slide, job);
    if (input.ops == &kf_clip_source || input.ops == &kf_sequence_source)
        input.playback = KF_PLAYBACK_CLIP;
    else if (input.ops == &kf_motion_source)
        input.playback = KF_PLAYBACK_MOVING;
    return input;
}

void kf_input_release(kf_input *input)
{
    if (input->private_data && input->ops->free_private_data)
        input->ops->free_private_data(input->private_data);
    input->private_data = nullptr;
    g_clear_pointer(&input->frame_map, g_array_unref);
}

static bool is_same_trim(kf_trim a, kf_trim b)
{
    return a.is_set == b.is_set && a.start == b.start && a.end == b.end;
}

/* A null `trim` matches any clip. */
static bool has_clip(const kf_input *inputs, int count, const kf_trim *trim)
{
    for (int i = 0; i < count; i++) {
        if (inputs[i].playback == KF_PLAYBACK_CLIP &&
            (!trim || is_same_trim(inputs[i].slide.trim, *trim)))
            return true;
    }
    return false;
}

static bool fail_unused_trim(const kf_slide *slide, kf_error *err)
{
    return kf_fail(err, KF_ERR_USAGE,
                   "--trim: %s is not a clip or a sequence; drop it, or add --clips or --sequence",
                   slide->path ? slide->path : "a title");
}

bool kf_check_trims(const kf_job *job, const kf_input *inputs, int count, kf_error *err)
{
    if (count && job->defaults.trim.is_set && !has_clip(inputs, count, nullptr))
        return fail_unused_trim(&inputs[count - 1].slide, err);
    for (const kf_slide *slide = job->list_slides;
         slide && slide < job->list_slides + job->list_slide_count; slide++) {
        if (!is_same_trim(slide->trim, job->defaults.trim) &&
            !has_clip(inputs, count, &slide->trim))
            return fail_unused_trim(slide, err);
    }
    return true;
}

bool kf_input_get_duration(const kf_input *input, kf_rate rate, kf_decimal *seconds, kf_error *err)
{
    *seconds = input->seconds;
    return input->ops != &kf_sequence_source || kf_sequence_get_duration(input, rate, seconds, err);
}

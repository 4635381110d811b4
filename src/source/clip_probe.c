#include "source/clip_probe.h"

#include "decode/image/image_truncation.h"
#include "format/container/container.h"
#include "format/png/chunks.h"
#include "job/stream_mapping.h"
#include "util/file.h"
#include "util/limits.h"

#define MILLISECOND (KF_ONE / 1000)

static double floor_to_millisecond(kf_decimal time)
{
    return kf_decimal_to_double(time - time % MILLISECOND);
}

/* Returns a --trim value that excludes the corrupt range and keeps the other end of `requested`, or
 * nullptr if there is none. */
static char *suggest_trim(kf_trim requested, kf_corrupt_range corrupt_range)
{
    const double start = kf_decimal_to_double(requested.start);
    if (floor_to_millisecond(corrupt_range.start) > start)
        return g_strdup_printf("%.12g-%.12g", start, floor_to_millisecond(corrupt_range.start));
    if (corrupt_range.end == KF_UNSET)
        return corrupt_range.start < MILLISECOND
                   ? nullptr
                   : g_strdup_printf("0-%.12g", floor_to_millisecond(corrupt_range.start));
    const double resume = floor_to_millisecond(corrupt_range.end + MILLISECOND - 1);
    return kf_decimal_to_double(requested.end) > resume
               ? g_strdup_printf("%.12g-%.12g", resume, kf_decimal_to_double(requested.end))
               : g_strdup_printf("%.12g-", resume);
}

bool kf_clip_fail_corrupt(const kf_slide *slide, kf_corrupt_range corrupt_range, kf_error *err)
{
    g_autofree char *trim = suggest_trim(slide->trim, corrupt_range);
    return kf_fail(err, KF_ERR_INPUT, "%s: corrupt at %.12g s (%s); copy it again%s%s", slide->path,
                   floor_to_millisecond(corrupt_range.start), corrupt_range.cause,
                   trim ? ", or avoid it with --trim " : "", trim ? trim : "");
}

kf_size kf_clip_get_display_size(const kf_video_info *info, kf_size stored_size, kf_ratio aspect)
{
    const int64_t half_width =
        kf_divide_rounded((kf_int128)stored_size.width * aspect.num, (kf_int128)2 * aspect.den);
    if (aspect.num != aspect.den)
        stored_size.width = 2 * (int)CLAMP(half_width, 1, KF_MAX_INPUT_PIXELS);
    return kf_orient_size(info->orientation, stored_size);
}

static bool apply_trim(kf_input *input, const kf_video_info *info, GPtrArray *notes, kf_error *err)
{
    const kf_trim trim = input->slide.trim;
    const char *path = input->slide.path;
    if (trim.start >= info->seconds)
        return kf_fail(err, KF_ERR_USAGE, "--trim: %s ends at %.12g s; start before that", path,
                       floor_to_millisecond(info->seconds));
    const kf_decimal end = trim.end == KF_UNSET ? info->seconds : MIN(trim.end, info->seconds);
    input->seconds = end - trim.start;
    input->frame_count = MAX(kf_seconds_to_frames(input->seconds, info->rate), 1);
    if (input->frame_count > KF_MAX_FRAMES)
        return kf_fail(err, KF_ERR_INPUT,
                       "%s: exceeds the limit of 1000000 frames; select a range with --trim", path);
    if (notes && trim.end > end + kf_frames_to_seconds(1, info->rate))
        g_ptr_array_add(notes, g_strdup_printf("%s: ends at %.12g s, before --trim does", path,
                                               floor_to_millisecond(end)));
    return true;
}

/* libav decodes a truncated GIF or APNG without an error, as fewer frames; the last may be
 * partial. */
static bool check_animation(const kf_slide *slide, const kf_video_info *info, kf_error *err)
{
    if (slide->trim.end != KF_UNSET && slide->trim.end <= info->last_time)
        return true;
    g_autoptr(GBytes) file = kf_file_read(slide->path, err);
    if (!file)
        return false;
    const kf_image_format type = kf_detect_image_format(file);
    const bool is_complete = type == KF_IMAGE_FORMAT_PNG ? kf_png_has_valid_structure(file)
                                                         : !kf_is_truncated(file, type);
    return is_complete ||
           kf_clip_fail_corrupt(
               slide, (kf_corrupt_range){ KF_TRUNCATED_MESSAGE, info->last_time, KF_UNSET }, err);
}

/* Considers each track that the output keeps. */
static void extend_to_audio_end(const kf_video_module *module, const kf_input *input,
                                kf_video_info *info)
{
    const bool keeps_all = !input->slide.audio_track;
    const int first = keeps_all ? 1 : input->slide.audio_track;
    const int last = keeps_all ? MIN(info->audio_stream_count, KF_MAX_AUDIO_TRACKS) : first;
    for (int number = first; number <= last; number++)
        info->seconds = module->measure_with_audio(input->slide.path, info, number);
}

bool kf_clip_probe(kf_input *input, const kf_job *, GPtrArray *notes, kf_error *err)
{
    kf_video_info *info = input->private_data = g_new0(kf_video_info, 1);
    const kf_video_module *module = kf_video_module_load(err);
    if (!module || !module->probe(input->slide.path, &input->slide.trim, info, err))
        return info->corrupt_range.cause &&
               kf_clip_fail_corrupt(&input->slide, info->corrupt_range, err);
    input->size = kf_clip_get_display_size(info, info->size, info->pixel_aspect);
    input->rate = info->rate;
    input->format = info->format;
    input->codec = info->codec;
    input->has_audio = info->audio_stream_count > 0;
    const kf_decimal trim_end = input->slide.trim.end;
    /* The last frame lasts until the audio ends. */
    if (input->has_audio && input->keeps_audio &&
        (trim_end == KF_UNSET || trim_end > info->seconds))
        extend_to_audio_end(module, input, info);
    if (notes && info->has_partial_packet)
        g_ptr_array_add(notes, g_strdup_printf(KF_PARTIAL_PACKET_WARNING, input->slide.path));
    return check_animation(&input->slide, info, err) &&
           kf_check_input_size(input->slide.path, input->size.width, input->size.height, err) &&
           apply_trim(input, info, notes, err);
}

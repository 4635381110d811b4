/* Chooses a video's codec and pixel format. */
#include "mux/container_format.h"
#include "sink/sink_caps.h"

#include <libavutil/pixfmt.h>

constexpr int HIGH_DEPTH = 10;

static bool has_codec(unsigned mask, kf_codec codec)
{
    return mask & 1U << codec;
}

static bool fail_unsupported_codec(const kf_sink_request *request,
                                   const kf_container_format *container, kf_error *err)
{
    const kf_codec requested = request->job->codec;
    g_autoptr(GString) remedy = g_string_new(nullptr);
    for (kf_codec codec = 0; codec < KF_CODEC_OTHER; codec++) {
        if (has_codec(container->codec_mask, codec))
            g_string_append_printf(remedy, "%s, ", kf_get_video_codec(codec)->name);
    }
    const char *separator = "or write";
    for (const kf_container_format *other = kf_container_formats; other->extension; other++) {
        if (has_codec(other->codec_mask, requested)) {
            g_string_append_printf(remedy, "%s .%s", separator, other->extension);
            separator = " or";
        }
    }
    return kf_fail(err, KF_ERR_USAGE, "--codec %s: %s cannot hold it; give %s",
                   kf_get_video_codec(requested)->name, request->target->path, remedy->str);
}

static bool check_options(const kf_sink_request *request, const kf_container_format *container,
                          kf_error *err)
{
    const kf_job *job = request->job;
    const kf_video_codec *alpha_codec = kf_get_video_codec(container->alpha_codec);
    if (job->depth > HIGH_DEPTH)
        return kf_fail(err, KF_ERR_USAGE, "--bit-depth %d: is for PNG frames and hashes; give 10",
                       job->depth);
    if (job->codec != KF_CODEC_OTHER && !has_codec(container->codec_mask, job->codec))
        return fail_unsupported_codec(request, container, err);
    if (!kf_job_has_alpha(job))
        return true;
    if (!container->alpha_codec_mask)
        return kf_fail(err, KF_ERR_USAGE,
                       "transparent: %s has no alpha; write .webm, .mov or PNG frames",
                       request->target->path);
    if (job->codec != KF_CODEC_OTHER && !has_codec(container->alpha_codec_mask, job->codec))
        return kf_fail(err, KF_ERR_USAGE, "transparent: %s has no alpha; give --codec %s",
                       kf_get_video_codec(job->codec)->name, alpha_codec->name);
    return job->depth <= alpha_codec->max_alpha_depth ||
           kf_fail(err, KF_ERR_USAGE,
                   "transparent: %s has no alpha at %d bits; drop --bit-depth, or write .mov",
                   alpha_codec->name, job->depth);
}

/* The clip whose coding is kept, or null. A sequence has none, and alpha is mixed in sRGB. */
static const kf_input *get_model_clip(const kf_sink_request *request)
{
    const kf_input *clip = request->model_clip;
    return clip && clip->rate.num && !kf_job_has_alpha(request->job) ? clip : nullptr;
}

static kf_codec choose_codec(const kf_job *job, const kf_container_format *container,
                             const kf_input *clip, int depth)
{
    if (job->codec != KF_CODEC_OTHER)
        return job->codec;
    if (clip && has_codec(container->codec_mask, clip->codec))
        return clip->codec;
    if (kf_job_has_alpha(job))
        return container->alpha_codec;
    return depth > 8 ? container->high_depth_codec : container->default_codec;
}

static kf_pixel_format match_clip_format(kf_pixel_format format, kf_codec codec,
                                         const kf_input *clip)
{
    const kf_pixel_format source = clip->format;
    /* HDR would band at a lower depth, so it is tone-mapped. */
    if (kf_format_is_hdr(source) && format.depth < MIN(source.depth, HIGH_DEPTH))
        return format;
    if (source.layout < KF_YUV444 || source.tags.matrix == KF_MATRIX_RGB) {
        format.tags.primaries = source.tags.primaries;
        format.tags.transfer = source.tags.transfer;
        if (source.tags.primaries == AVCOL_PRI_BT2020)
            format.tags.matrix = AVCOL_SPC_BT2020_NCL;
        return format;
    }
    format.tags = source.tags;
    /* SVT-AV1 has only 4:2:0, and ProRes only limited range. */
    if (codec == clip->codec && codec != KF_CODEC_AV1)
        format.layout = source.layout;
    if (codec == KF_CODEC_PRORES)
        format.tags.range = KF_LIMITED_RANGE;
    return format;
}

bool kf_video_query_caps(const kf_sink_request *request, kf_sink_caps *caps, kf_error *err)
{
    const kf_job *job = request->job;
    const kf_container_format *container = kf_find_container_format(request->target->path);
    if (!check_options(request, container, err))
        return false;
    const kf_input *clip = get_model_clip(request);
    const int depth = job->depth ? job->depth : clip && clip->format.depth > 8 ? HIGH_DEPTH : 8;
    const kf_video_codec *codec = kf_get_video_codec(choose_codec(job, container, clip, depth));
    const bool may_interpolate = kf_codec_has_nal_units(codec->id);
    const bool has_alpha = kf_job_has_alpha(job);

    kf_pixel_format coded = codec->id == KF_CODEC_PRORES ? kf_format_yuv(KF_YUV444, HIGH_DEPTH)
                                                         : kf_format_yuv(KF_YUV420, depth);
    if (clip)
        coded = match_clip_format(coded, codec->id, clip);
    kf_pixel_format drawn =
        has_alpha ? kf_format_get_blend_input(kf_format_rgb(KF_RGBA, coded.depth)) : coded;
    coded.channel_count = drawn.channel_count;
    /* These frames are dithered to 8 bits. Only the finest quantisers preserve that. */
    if (codec->id == KF_CODEC_H264 && !clip && job->quality == KF_QUALITY_HIGH)
        drawn.depth = HIGH_DEPTH;

    *caps = (kf_sink_caps){
        .codec = codec,
        .coded_format = coded,
        .format = drawn,
        .rounds_once = (!clip || request->has_images) && !has_alpha,
        .needs_even_size = true,
        .takes_audio = true,
        .is_staged = true,
        .exchanges_images = may_interpolate,
        /* An inter-frame encoder has its own threads. While one worker is in it, another draws. */
        .max_chunk_workers = codec->is_intra_only || has_alpha ? 0 : 2,
        .max_run_length = may_interpolate ? 0 : KF_DEFAULT_MAX_RUN_LENGTH,
        .max_default_size =
            container->limits_default_size && !clip ? (kf_size){ 3840, 2160 } : (kf_size){},
        .size_reason = "more than phones and browsers play",
    };
    return true;
}

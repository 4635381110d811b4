#include "sink/sink_caps.h"

bool kf_output_query_caps(const kf_sink_request *request, kf_sink_caps *caps, kf_error *err)
{
    switch (request->target->kind) {
    case KF_TARGET_VIDEO:
        return kf_video_query_caps(request, caps, err);
    case KF_TARGET_HASH:
        return kf_hash_query_caps(request, caps, err);
    case KF_TARGET_STDOUT:
        return kf_y4m_query_caps(request, caps, err);
    case KF_TARGET_ANIMATION:
        return kf_animation_query_caps(request, caps, err);
    case KF_TARGET_UNKNOWN:
        return kf_fail(err, KF_ERR_USAGE,
                       "--out %s: unknown output format; use .mp4, .webm, .mov, .mkv, .gif, .webp, "
                       ".apng, .png, .hash, a directory/, name_%%04d.png, or - for Y4M",
                       request->target->path);
    default:
        return kf_png_query_caps(request, caps, err);
    }
}

bool kf_query_rgb_caps(const kf_sink_request *request, kf_sink_caps *caps, kf_error *err)
{
    const kf_job *job = request->job;
    const char *path = request->target->path;
    if (job->codec != KF_CODEC_OTHER)
        return kf_fail(err, KF_ERR_USAGE, "--codec: %s is not a video; drop it", path);
    if (job->depth == 10)
        return kf_fail(err, KF_ERR_USAGE, "--bit-depth 10: is for video, and not %s; give 8 or 16",
                       path);
    *caps = (kf_sink_caps){
        .format = kf_format_rgb(kf_job_has_alpha(job) ? KF_RGBA : KF_RGB, job->depth > 8 ? 16 : 8),
        .max_run_length = KF_DEFAULT_MAX_RUN_LENGTH,
    };
    return true;
}

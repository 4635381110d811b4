#include "encode/codecs/codecs.h"

#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

/* As root, SVT-AV1 gives its threads and the calling thread maximum real-time priority, which
 * starves other processes. Drop CAP_SYS_NICE; new threads inherit this thread's capabilities. */
static void drop_realtime_capability(void)
{
    struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
    struct __user_cap_data_struct capabilities[_LINUX_CAPABILITY_U32S_3] = {};
    if (syscall(SYS_capget, &header, capabilities) == 0) {
        capabilities[CAP_TO_INDEX(CAP_SYS_NICE)].effective &= ~(unsigned)CAP_TO_MASK(CAP_SYS_NICE);
        syscall(SYS_capset, &header, capabilities);
    }
}

static bool has_short_segment(const kf_encoder_settings *settings)
{
    constexpr int min_frame_count = 24;
    for (int64_t index = settings->frames.first; index <= settings->frames.last;) {
        const kf_range frames = kf_timeline_get_segment(settings->timeline, index).frames;
        if (kf_range_get_count(frames) < min_frame_count)
            return true;
        index = frames.last + 1;
    }
    return false;
}

/* In a linear fade, all but one frame of a mini-GOP is the mean of two references. 32-frame
 * mini-GOPs beat 16-frame ones even at a higher QP, but blur short transitions and increase banding
 * at 10 bits. Lookahead gains nothing, and temporal filtering only blurs the references. */
static char *format_stills_options(const kf_encoder_settings *settings, int crf)
{
    const bool use_long_gop = settings->format.depth == 8 && !has_short_segment(settings);
    return g_strdup_printf(
        "qp=%d svtav1-params=hierarchical-levels=%d:lookahead=0:enable-tf=0:enable-mfmv=0:",
        use_long_gop ? crf * 6 / 5 : crf, use_long_gop ? 5 : 4);
}

static char *format_svt_options(const kf_encoder *encoder, int crf)
{
    /* CQP and CRF produce different sequence headers, and all chunks must share one. */
    g_autofree char *rate_control = encoder->settings->max_content == KF_CONTENT_STILLS
                                        ? format_stills_options(encoder->settings, crf)
                                        : g_strdup_printf("crf=%d svtav1-params=", crf);
    /* At fast presets, newer versions choose 10-bit modes by the top 8 bits, which causes banding.
     * hbd-mds prevents that, but version 4.2 rejects it at 8 bits, and crashes with it if a side is
     * short. Such frames are cheap enough for a slower preset. */
    constexpr int min_hbd_mds_side = 360;
    const kf_size size = encoder->settings->size;
    const bool is_high_depth = encoder->settings->format.depth > 8;
    const bool is_small = MIN(size.width, size.height) < min_hbd_mds_side;
    return g_strdup_printf("preset=%d %senable-restoration=0:scm=0:keyint=-1:lp=%d%s",
                           is_high_depth && is_small ? 7 : 12, rate_control,
                           encoder->context->thread_count,
                           is_high_depth && !is_small ? ":hbd-mds=1" : "");
}

static bool open_encoder(kf_encoder *encoder, kf_error *err)
{
    static const int crf_by_quality[] = { [KF_QUALITY_DRAFT] = 32,
                                          [KF_QUALITY_NORMAL] = 20,
                                          [KF_QUALITY_HIGH] = 10 };
    /* 10-bit output is requested to avoid banding, so lower the CRF. */
    enum { HIGH_DEPTH_CRF_PERCENT = 65 };
    const int crf = crf_by_quality[encoder->settings->quality] *
                    (encoder->settings->format.depth > 8 ? HIGH_DEPTH_CRF_PERCENT : 100) / 100;
    const bool is_svt = strcmp(encoder->context->codec->name, "libsvtav1") == 0;
    /* libaom encodes only tiny frames, which are displayed upscaled and are cheap at a low CRF. */
    g_autofree char *options =
        is_svt ? format_svt_options(encoder, crf)
               : g_strdup_printf("cpu-used=6 lag-in-frames=0 threads=1 b=0 crf=%d", crf / 4);
    drop_realtime_capability();
    return kf_encoder_open_context(encoder, options, err);
}

const kf_codec_ops kf_av1_ops = { .open = open_encoder, .restarts_for_key_frames = true };

#include "encode/core/encoder_settings.h"

#include <libavutil/macros.h>

static const kf_video_codec codecs[] = {
    [KF_CODEC_H264] = { .id = KF_CODEC_H264, .name = "h264", .encoder_name = "libx264" },
    [KF_CODEC_HEVC] = { .id = KF_CODEC_HEVC,
                        .name = "hevc",
                        .encoder_name = "libx265",
                        .min_side = 16,
                        /* Apple's players refuse hev1, which is libavformat's default. */
                        .tag = MKTAG('h', 'v', 'c', '1'),
                        .prefers_repeats = true },
    [KF_CODEC_AV1] = { .id = KF_CODEC_AV1,
                       .name = "av1",
                       .encoder_name = "libsvtav1",
                       .fallback_encoder_name = "libaom-av1",
                       .min_side = 64,
                       .has_global_state = true },
    [KF_CODEC_VP9] = { .id = KF_CODEC_VP9,
                       .name = "vp9",
                       .encoder_name = "libvpx-vp9",
                       .max_alpha_depth = 8,
                       .prefers_repeats = true },
    [KF_CODEC_PRORES] = { .id = KF_CODEC_PRORES,
                          .name = "prores",
                          .encoder_name = "prores_ks",
                          .max_alpha_depth = 10,
                          .is_intra_only = true },
};

const kf_video_codec *kf_get_video_codec(kf_codec id)
{
    return &codecs[id];
}

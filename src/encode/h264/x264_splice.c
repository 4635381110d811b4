/* x264 for frames that share a track with another encoder's. */
#include "encode/h264/h264_encoders.h"

/* Decoders need x264's banner, which is in the first packet, to read its older 4:4:4 streams. */
static const char *get_profile_name(uint32_t profile_idc)
{
    switch (profile_idc) {
    case 66:
        return "baseline";
    case 77:
        return "main";
    case 100:
        return "high";
    case 110:
        return "high10";
    case 122:
        return "high422";
    default:
        return nullptr;
    }
}

/* x264 needs 4 reference frames for a B-pyramid, and 2 for other B-frames. */
static const char *choose_gop_structure(const kf_h264_sps *sps, uint32_t reorder_depth)
{
    if (sps->bitstream_restriction_flag)
        reorder_depth = MIN(reorder_depth, sps->max_num_reorder_frames);
    if (reorder_depth >= 2 && sps->max_num_ref_frames >= 4)
        return "bframes=3:b-pyramid=normal";
    if (reorder_depth >= 1 && sps->max_num_ref_frames >= 2)
        return "bframes=2:b-pyramid=none";
    return sps->max_num_ref_frames ? "bframes=0" : "keyint=1";
}

bool kf_x264_can_splice(const kf_h264_splice_limits *limits)
{
    /* FFmpeg decodes monochrome as 4:2:0, which x264 would then be given. */
    return get_profile_name(limits->sps.profile_idc) && limits->parameter_set_id >= 0 &&
           limits->sps.chroma_format_idc != 0;
}

static bool open_encoder(kf_encoder *encoder, kf_error *err)
{
    const kf_h264_splice_limits *limits = &encoder->settings->h264_splice;
    kf_encoder_limit_bit_rate(encoder, 0); /* the muxer raises the level if necessary */
    /* With several threads, the rate limit would make the bytes depend on their timing. */
    encoder->context->thread_count = 1;
    /* At a high bit rate, CABAC is slow and deblocking does nothing. */
    constexpr int64_t MAX_CABAC_BIT_RATE = 8'000'000;
    const int64_t limit = encoder->context->rc_max_rate;
    const bool uses_cabac = limit > 0 && limit <= MAX_CABAC_BIT_RATE;
    /* With qcomp=1, the quantiser is constant until the rate limit raises it. With a narrow dead
     * zone, the worst case, which is faint noise, then has 43 dB. Regions of interest need a
     * non-zero aq-strength. */
    g_autofree char *options = g_strdup_printf(
        "preset=superfast profile=%s x264-params=level=%u:sps-id=%d:dpb-size=%u:%s:crf=17:qcomp=1:"
        "aq-strength=0.01:rc-lookahead=12:ipratio=1:pbratio=1:b-adapt=0:scenecut=0:psy=0:"
        "deadzone-inter=12:dct-decimate=0:stitchable=1:cpu-independent=1%s",
        get_profile_name(limits->sps.profile_idc), limits->sps.level_idc, limits->parameter_set_id,
        limits->sps.max_num_ref_frames,
        choose_gop_structure(&limits->sps, (uint32_t)limits->reorder_depth),
        uses_cabac ? "" : ":cabac=0:no-deblock=1");
    return kf_encoder_open_context(encoder, options, err);
}

const kf_codec_ops kf_x264_splice_ops = { .open = open_encoder,
                                          .set_frame_parameters = kf_x264_refine_covered_frame };

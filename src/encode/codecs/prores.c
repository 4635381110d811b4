#include "encode/codecs/codecs.h"
#include "encode/codecs/prores_repair.h"

static bool open_encoder(kf_encoder *encoder, kf_error *err)
{
    static const int qscale_by_quality[] = { [KF_QUALITY_DRAFT] = 4,
                                             [KF_QUALITY_NORMAL] = 2,
                                             [KF_QUALITY_HIGH] = 1 };
    /* A fixed qscale skips the quantiser search, which takes most of the encoding time. */
    encoder->context->flags |= AV_CODEC_FLAG_QSCALE;
    encoder->context->global_quality = qscale_by_quality[encoder->settings->quality] * FF_QP2LAMBDA;
    const bool is_422 = encoder->settings->format.layout == KF_YUV422;
    return kf_encoder_open_context(
        encoder, is_422 ? "vendor=apl0 profile=hq" : "vendor=apl0 profile=4444", err);
}

static int repair_packet(kf_encoder *, AVPacket *packet)
{
    constexpr int FIRST_CONFORMING_LIBAVCODEC = 61; /* FFmpeg 7.0 */
    return LIBAVCODEC_VERSION_MAJOR < FIRST_CONFORMING_LIBAVCODEC ? kf_prores_repair(packet) : 0;
}

const kf_codec_ops kf_prores_ops = { .open = open_encoder, .filter_packet = repair_packet };

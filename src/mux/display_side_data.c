#include "mux/display_side_data.h"

#include "decode/media/display_metadata.h"
#include "decode/media/libav_compat.h"
#include "decode/media/media.h"
#include "format/h264/bits.h"
#include "format/h264/nal.h"
#include "format/h264/sei.h"

#include <libavutil/mastering_display_metadata.h>

kf_span kf_get_sei_header(kf_codec codec)
{
    static const uint8_t h264[] = { KF_H264_NAL_SEI };
    static const uint8_t hevc[] = { KF_HEVC_NAL_PREFIX_SEI << 1, 1 };
    return codec == KF_CODEC_HEVC ? (kf_span){ hevc, sizeof hevc } : (kf_span){ h264, sizeof h264 };
}

static void write_scaled(kf_bit_writer *writer, unsigned bit_count, AVRational value, int scale)
{
    kf_write_bits(writer, bit_count,
                  value.den ? (uint32_t)av_rescale(value.num, scale, value.den) : 0);
}

/* H.265 D.2.28 and D.2.35, which H.264 shares. */
static void append_hdr10_messages(GByteArray **sei, kf_span header, const AVStream *stream)
{
    enum { CHROMA_SCALE = 50000, LUMINANCE_SCALE = 10000 };
    const AVMasteringDisplayMetadata *display =
        kf_stream_get_side_data(stream, AV_PKT_DATA_MASTERING_DISPLAY_METADATA);
    const AVContentLightMetadata *light =
        kf_stream_get_side_data(stream, AV_PKT_DATA_CONTENT_LIGHT_LEVEL);
    g_autoptr(GByteArray) payload = g_byte_array_new();
    kf_bit_writer writer = { .bytes = payload };
    if (display && display->has_primaries && display->has_luminance) {
        const AVRational *const points[] = { display->display_primaries[1],
                                             display->display_primaries[2],
                                             display->display_primaries[0], display->white_point };
        for (size_t i = 0; i < 2 * G_N_ELEMENTS(points); i++)
            write_scaled(&writer, 16, points[i / 2][i % 2], CHROMA_SCALE);
        write_scaled(&writer, 32, display->max_luminance, LUMINANCE_SCALE);
        write_scaled(&writer, 32, display->min_luminance, LUMINANCE_SCALE);
        kf_sei_append(sei, header, KF_SEI_MASTERING_DISPLAY_COLOUR_VOLUME,
                      kf_span_from_array(payload));
    }
    if (light) {
        g_byte_array_set_size(payload, 0);
        kf_write_bits(&writer, 16, light->MaxCLL);
        kf_write_bits(&writer, 16, light->MaxFALL);
        kf_sei_append(sei, header, KF_SEI_CONTENT_LIGHT_LEVEL_INFO, kf_span_from_array(payload));
    }
}

bool kf_add_display_metadata(kf_muxer *muxer, AVStream *stream, const kf_encoder_settings *settings,
                             GByteArray **sei, kf_error *err)
{
    if (!settings->display.flags)
        return true;
    kf_media *media = kf_media_open_packets(settings->display.path, AVMEDIA_TYPE_VIDEO, err);
    bool ok = media && kf_media_open_decoder(media, 1, err);
    AVFrame *first = av_frame_alloc();
    if (ok) {
        media->skips_to_key_frame = true;
        const bool has_frame = first && kf_media_decode(media, first) >= 0;
        ok = kf_muxer_check(muxer,
                            kf_copy_display_metadata(stream, settings->display.flags, media->stream,
                                                     has_frame ? first : nullptr),
                            err);
    }
    av_frame_free(&first);
    kf_media_close(media);
    if (kf_codec_has_nal_units(settings->codec->id))
        append_hdr10_messages(sei, kf_get_sei_header(settings->codec->id), stream);
    return ok;
}

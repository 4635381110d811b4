#include "decode/image/bitmap_module.h"

#include "decode/image/dpx.h"
#include "decode/media/av_frame_view.h"
#include "image/convert.h"
#include "util/module.h"

#include <libavcodec/avcodec.h>
#include <libavutil/pixdesc.h>
#include <math.h>

static int decode_frame(GBytes *file, kf_image_format image_format, AVFrame *frame)
{
    static const enum AVCodecID codec_ids[] = { [KF_IMAGE_FORMAT_BMP] = AV_CODEC_ID_BMP,
                                                [KF_IMAGE_FORMAT_TGA] = AV_CODEC_ID_TARGA,
                                                [KF_IMAGE_FORMAT_EXR] = AV_CODEC_ID_EXR,
                                                [KF_IMAGE_FORMAT_DPX] = AV_CODEC_ID_DPX };
    const size_t file_size = g_bytes_get_size(file);
    const AVCodec *codec = avcodec_find_decoder(codec_ids[image_format]);
    if (!codec)
        return AVERROR_DECODER_NOT_FOUND;
    AVCodecContext *decoder = avcodec_alloc_context3(codec);
    AVPacket *packet = av_packet_alloc();
    int result =
        decoder && packet ? av_new_packet(packet, (int)MIN(file_size, INT_MAX)) : AVERROR(ENOMEM);
    if (result >= 0) {
        memcpy(packet->data, g_bytes_get_data(file, nullptr), (size_t)packet->size);
        result = avcodec_open2(decoder, codec, nullptr);
    }
    if (result >= 0)
        result = avcodec_send_packet(decoder, packet);
    if (result >= 0)
        result = avcodec_receive_frame(decoder, frame);
    av_packet_free(&packet);
    avcodec_free_context(&decoder);
    return result;
}

/* libavcodec outputs half, single or, for unsigned integer channels, 16-bit samples. */
static float read_sample(const AVFrame *frame, const AVPixFmtDescriptor *descriptor, int channel,
                         int x, int y)
{
    const AVComponentDescriptor *component = &descriptor->comp[channel];
    const void *sample = frame->data[component->plane] +
                         (ptrdiff_t)y * frame->linesize[component->plane] +
                         (ptrdiff_t)x * component->step + component->offset;
    if (!(descriptor->flags & AV_PIX_FMT_FLAG_FLOAT))
        return (float)*(const uint16_t *)sample / UINT16_MAX;
    __extension__ typedef _Float16 half_float;
    return component->depth == 16 ? (float)*(const half_float *)sample : *(const float *)sample;
}

/* NaN becomes 0. */
static float clip_to_unit(float value)
{
    return value > 0 ? MIN(value, 1) : 0;
}

static float encode_srgb(float linear)
{
    return linear <= 0.0031308F ? 12.92F * linear : 1.055F * powf(linear, 1 / 2.4F) - 0.055F;
}

static void store_sample(const kf_image *image, int x, int y, int channel, float value)
{
    void *pixel = kf_image_get_pixel(image, x, y);
    if (image->format.depth > 8)
        ((uint16_t *)pixel)[channel] = (uint16_t)lrintf(value * UINT16_MAX);
    else
        ((uint8_t *)pixel)[channel] = (uint8_t)lrintf(value * UINT8_MAX);
}

/* EXR is linear and premultiplied. */
static bool convert_exr(const AVFrame *frame, int depth, kf_image *image, kf_error *err)
{
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(frame->format);
    const bool has_alpha = descriptor->flags & AV_PIX_FMT_FLAG_ALPHA;
    const int color_count = descriptor->nb_components - has_alpha;
    if (!kf_image_reserve(image, (kf_size){ frame->width, frame->height },
                          kf_format_rgb(has_alpha ? KF_RGBA : KF_RGB, depth), err))
        return false;
    for (int y = 0; y < frame->height; y++) {
        for (int x = 0; x < frame->width; x++) {
            const float alpha =
                has_alpha ? clip_to_unit(read_sample(frame, descriptor, color_count, x, y)) : 1;
            for (int channel = 0; channel < KF_RGB; channel++) {
                const float value = read_sample(frame, descriptor, channel % color_count, x, y);
                store_sample(image, x, y, channel,
                             encode_srgb(clip_to_unit(alpha > 0 ? value / alpha : 0)));
            }
            if (has_alpha)
                store_sample(image, x, y, KF_RGB, alpha);
        }
    }
    return true;
}

static bool copy_interleaved(AVFrame *frame, int max_depth, kf_image *image, kf_error *err)
{
    kf_image view;
    if (!kf_get_av_frame_view(frame, &view, err))
        return false;
    /* Most writers label sRGB values in DPX as linear, so use them as stored. */
    view.format.tags.transfer = KF_TRANSFER_SRGB;
    const kf_pixel_format format =
        kf_format_rgb(view.format.channel_count, view.format.depth > 8 ? max_depth : 8);
    return kf_format_equal(view.format, format) ? kf_image_copy(image, &view, err)
                                                : kf_image_reserve(image, view.size, format, err) &&
                                                      kf_convert_once(&view, image, err);
}

/* Kodak's Cineon curve, in 10-bit codes: 0.002 of density per code, on a negative of gamma 0.6. */
static float decode_cineon(float value)
{
    constexpr float BLACK_CODE = 95;
    constexpr float WHITE_CODE = 685;
    constexpr float MAX_CODE = 1023;
    constexpr float CODES_PER_DECADE = 300;
    const float black = powf(10, (BLACK_CODE - WHITE_CODE) / CODES_PER_DECADE);
    return (powf(10, (value * MAX_CODE - WHITE_CODE) / CODES_PER_DECADE) - black) / (1 - black);
}

static bool convert_logarithmic(AVFrame *frame, int depth, kf_image *image, kf_error *err)
{
    kf_image stored = {};
    const bool ok = copy_interleaved(frame, 16, &stored, err) &&
                    kf_image_reserve(image, stored.size,
                                     kf_format_rgb(stored.format.channel_count, depth), err);
    const bool is_16_bit = stored.format.depth > 8;
    const int max_value = is_16_bit ? UINT16_MAX : UINT8_MAX;
    g_autofree float *curve = g_new(float, (size_t)max_value + 1);
    for (int value = 0; value <= max_value; value++)
        curve[value] = encode_srgb(clip_to_unit(decode_cineon((float)value / (float)max_value)));
    for (int y = 0; ok && y < stored.size.height; y++) {
        for (int x = 0; x < stored.size.width; x++) {
            const void *pixel = kf_image_get_pixel(&stored, x, y);
            for (int channel = 0; channel < stored.format.channel_count; channel++) {
                const int value = is_16_bit ? ((const uint16_t *)pixel)[channel]
                                            : ((const uint8_t *)pixel)[channel];
                store_sample(image, x, y, channel,
                             channel < KF_RGB ? curve[value] : (float)value / (float)max_value);
            }
        }
    }
    kf_image_release(&stored);
    return ok;
}

static bool decode_bitmap(GBytes *file, kf_image_format image_format, const char *name,
                          int max_depth, kf_image *image, kf_error *err)
{
    av_log_set_level(AV_LOG_QUIET);
    AVFrame *frame = av_frame_alloc();
    const int result = frame ? decode_frame(file, image_format, frame) : AVERROR(ENOMEM);
    const bool ok =
        result == AVERROR(ENOMEM) ? kf_fail_memory(err)
        : result < 0 ? kf_fail_corrupt_image(err, name, image_format, av_err2str(result))
        : image_format == KF_IMAGE_FORMAT_EXR ? convert_exr(frame, max_depth, image, err)
        : image_format == KF_IMAGE_FORMAT_DPX && kf_dpx_is_logarithmic(file)
            ? convert_logarithmic(frame, max_depth, image, err)
            : copy_interleaved(frame, max_depth, image, err);
    av_frame_free(&frame);
    return ok;
}

KF_MODULE_EXPORT const kf_bitmap_module kf_module_bitmap = { .decode = decode_bitmap };

#include "decode/media/av_frame_view.h"

#include <glib.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

static bool is_planar_sample(const AVComponentDescriptor *component, int depth)
{
    return component->depth == depth && component->step == (depth > 8 ? 2 : 1) &&
           !component->shift && !component->offset;
}

/* Returns false if kf_pixel_format cannot represent `pixel_format`. Sets no colour tags. */
static bool map_pixel_format(enum AVPixelFormat pixel_format, kf_pixel_format *format)
{
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(pixel_format);
    *format = kf_format_rgb(descriptor->nb_components, descriptor->comp[0].depth);
    if (pixel_format == AV_PIX_FMT_RGB24 || pixel_format == AV_PIX_FMT_RGBA ||
        pixel_format == AV_PIX_FMT_RGB48 || pixel_format == AV_PIX_FMT_RGBA64)
        return true;
    bool is_supported = descriptor->nb_components >= KF_RGB && format->depth >= 8 &&
                        format->depth <= 16 && (descriptor->flags & AV_PIX_FMT_FLAG_PLANAR) &&
                        !(descriptor->flags & (AV_PIX_FMT_FLAG_BE | AV_PIX_FMT_FLAG_FLOAT)) &&
                        descriptor->log2_chroma_w <= 1 &&
                        descriptor->log2_chroma_h <= descriptor->log2_chroma_w;
    for (int i = 0; i < descriptor->nb_components; i++)
        is_supported &= is_planar_sample(&descriptor->comp[i], format->depth);
    format->layout = descriptor->flags & AV_PIX_FMT_FLAG_RGB ? KF_PLANAR_RGB
                     : descriptor->log2_chroma_h             ? KF_YUV420
                     : descriptor->log2_chroma_w             ? KF_YUV422
                                                             : KF_YUV444;
    return is_supported;
}

enum AVPixelFormat kf_get_av_pixel_format(kf_pixel_format format)
{
    if (format.depth == KF_FLOAT_DEPTH)
        return format.channel_count == KF_RGBA ? AV_PIX_FMT_GBRAPF32 : AV_PIX_FMT_GBRPF32;
    for (const AVPixFmtDescriptor *descriptor = nullptr;
         (descriptor = av_pix_fmt_desc_next(descriptor));) {
        kf_pixel_format other;
        if (map_pixel_format(av_pix_fmt_desc_get_id(descriptor), &other) &&
            other.layout == format.layout && other.channel_count == format.channel_count &&
            other.depth == format.depth)
            return av_pix_fmt_desc_get_id(descriptor);
    }
    return AV_PIX_FMT_NONE;
}

static enum AVPixelFormat get_nearest_pixel_format(const AVFrame *frame)
{
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(frame->format);
    const bool is_full_grey =
        descriptor->nb_components < KF_RGB && frame->color_range != AVCOL_RANGE_MPEG;
    kf_pixel_format format =
        kf_format_rgb(descriptor->flags & AV_PIX_FMT_FLAG_ALPHA ? KF_RGBA : KF_RGB,
                      descriptor->comp[0].depth > 8 ? 16 : 8);
    if (!is_full_grey && !(descriptor->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)))
        format.layout = !descriptor->log2_chroma_w  ? KF_YUV444
                        : descriptor->log2_chroma_h ? KF_YUV420
                                                    : KF_YUV422;
    return kf_get_av_pixel_format(format);
}

static bool repack_frame(AVFrame *frame, kf_error *err)
{
    enum { UNIT_GAIN = 1 << 16 };
    const enum AVPixelFormat nearest = get_nearest_pixel_format(frame);
    struct SwsContext *scaler =
        sws_getContext(frame->width, frame->height, frame->format, frame->width, frame->height,
                       nearest, SWS_BICUBIC | SWS_FULL_CHR_H_INT | SWS_ACCURATE_RND | SWS_BITEXACT,
                       nullptr, nullptr, nullptr);
    if (!scaler)
        return kf_fail(err, KF_ERR_INPUT, "cannot read pixels stored as %s; convert the file",
                       av_get_pix_fmt_name(frame->format));
    /* Equal input and output ranges disable range conversion. */
    const int *table = sws_getCoefficients(SWS_CS_DEFAULT);
    sws_setColorspaceDetails(scaler, table, true, table, true, 0, UNIT_GAIN, UNIT_GAIN);
    AVFrame *repacked = av_frame_alloc();
    if (repacked) {
        repacked->format = nearest;
        repacked->width = frame->width;
        repacked->height = frame->height;
    }
    const bool ok = repacked && av_frame_get_buffer(repacked, 0) >= 0 &&
                    av_frame_copy_props(repacked, frame) >= 0 &&
                    sws_scale(scaler, (const uint8_t *const *)frame->data, frame->linesize, 0,
                              frame->height, repacked->data, repacked->linesize) >= 0;
    if (ok) {
        av_frame_unref(frame);
        av_frame_move_ref(frame, repacked);
    }
    av_frame_free(&repacked);
    sws_freeContext(scaler);
    return ok || kf_fail_memory(err);
}

static int guess_matrix(const AVFrame *frame)
{
    enum { HD_WIDTH = 1280, SD_HEIGHT = 576 };
    const int matrix = (int)frame->colorspace;
    if (matrix == AVCOL_SPC_BT709 || (matrix >= AVCOL_SPC_FCC && matrix <= AVCOL_SPC_ICTCP))
        return matrix;
    if (frame->color_primaries == AVCOL_PRI_BT2020)
        return AVCOL_SPC_BT2020_NCL;
    const bool is_hd = MAX(frame->width, frame->height) >= HD_WIDTH ||
                       MIN(frame->width, frame->height) > SD_HEIGHT;
    return is_hd ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
}

/* H.273 primaries and transfer codes share the values for BT.709, unspecified and reserved. */
static int get_code_or_default(int code, int fallback)
{
    return code == AVCOL_PRI_BT709 || code > AVCOL_PRI_RESERVED ? code : fallback;
}

static void read_color_tags(const AVFrame *frame, kf_pixel_format *format)
{
    kf_color_tags *tags = &format->tags;
    if (format->layout >= KF_YUV444) {
        const bool is_full_range = frame->color_range == AVCOL_RANGE_JPEG ||
                                   g_str_has_prefix(av_get_pix_fmt_name(frame->format), "yuvj");
        tags->matrix = guess_matrix(frame);
        tags->range = is_full_range ? KF_FULL_RANGE : KF_LIMITED_RANGE;
        tags->chroma_location = MAX((int)frame->chroma_location - 1, KF_CHROMA_LEFT);
        tags->transfer = AVCOL_TRC_BT709;
    }
    const bool is_bt2020 =
        tags->matrix == AVCOL_SPC_BT2020_NCL || tags->matrix == AVCOL_SPC_BT2020_CL;
    tags->primaries = get_code_or_default((int)frame->color_primaries,
                                          is_bt2020 ? AVCOL_PRI_BT2020 : AVCOL_PRI_BT709);
    tags->transfer = get_code_or_default((int)frame->color_trc, tags->transfer);
}

kf_image kf_wrap_av_frame(const AVFrame *frame, kf_pixel_format format)
{
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(frame->format);
    kf_image view = { .size = { frame->width, frame->height }, .format = format };
    for (int i = 0; i < kf_format_get_plane_count(format); i++) {
        view.planes[i] = frame->data[descriptor->comp[i].plane];
        view.strides[i] = frame->linesize[descriptor->comp[i].plane];
    }
    return view;
}

bool kf_get_av_frame_view(AVFrame *frame, kf_image *view, kf_error *err)
{
    kf_pixel_format format;
    if (!map_pixel_format(frame->format, &format) && !repack_frame(frame, err))
        return false;
    map_pixel_format(frame->format, &format);
    read_color_tags(frame, &format);
    *view = kf_wrap_av_frame(frame, format);
    return true;
}

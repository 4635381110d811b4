#include "encode/core/encoder_frame.h"

#include "decode/media/av_frame_view.h"
#include "image/dither.h"
#include "image/edge_bleed.h"

static kf_size get_coded_size(const kf_encoder_settings *settings)
{
    const int min_side = settings->codec->fallback_encoder_name ? 0 : settings->codec->min_side;
    return (kf_size){ .width = MAX(settings->size.width, min_side),
                      .height = MAX(settings->size.height, min_side) };
}

/* AVFrame and AVCodecContext have these fields in common. */
#define SET_PROPERTIES(object, settings)                                                           \
    do {                                                                                           \
        const kf_color_tags tags = (settings)->format.tags;                                        \
        (object)->width = get_coded_size(settings).width;                                          \
        (object)->height = get_coded_size(settings).height;                                        \
        (object)->color_range = tags.range == KF_FULL_RANGE ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG; \
        (object)->colorspace = (enum AVColorSpace)tags.matrix;                                     \
        (object)->color_primaries = (enum AVColorPrimaries)tags.primaries;                         \
        (object)->color_trc = (enum AVColorTransferCharacteristic)tags.transfer;                   \
    } while (0)

void kf_set_frame_properties(const kf_encoder_settings *settings, AVCodecContext *context)
{
    SET_PROPERTIES(context, settings);
    context->pix_fmt = kf_get_av_pixel_format(settings->format);
    context->chroma_sample_location =
        (enum AVChromaLocation)(AVCHROMA_LOC_LEFT + settings->format.tags.chroma_location);
    context->sample_aspect_ratio = (AVRational){ 1, 1 };
    context->field_order = AV_FIELD_PROGRESSIVE;
}

static void skip_free(void *, uint8_t *)
{
}

int kf_wrap_image(const kf_encoder_settings *settings, const kf_image *image, AVFrame *av_frame)
{
    av_frame_unref(av_frame);
    SET_PROPERTIES(av_frame, settings);
    av_frame->format = kf_get_av_pixel_format(image->format);
    for (int i = 0; i < kf_format_get_plane_count(image->format); i++) {
        av_frame->data[i] = image->planes[i];
        av_frame->linesize[i] = image->strides[i];
    }
    /* Without a reference, libavcodec would copy the pixels. */
    av_frame->buf[0] = av_buffer_create(image->planes[0], 1, skip_free, nullptr, 0);
    return av_frame->buf[0] ? 0 : AVERROR(ENOMEM);
}

/* Replicates the last row and column. */
static bool pad_image(kf_image *padded, const kf_image *image, kf_size size, kf_error *err)
{
    if (!kf_image_reserve(padded, size, image->format, err))
        return false;
    const size_t step = kf_image_get_pixel_step(image);
    for (int i = 0; i < kf_format_get_plane_count(image->format); i++) {
        const kf_size from = kf_image_get_plane_size(image, i);
        const kf_size to = kf_image_get_plane_size(padded, i);
        for (int y = 0; y < to.height; y++) {
            const uint8_t *row = kf_image_get_row(image, i, MIN(y, from.height - 1));
            for (int x = 0; x < to.width; x++)
                memcpy(kf_image_get_row(padded, i, y) + (size_t)x * step,
                       row + (size_t)MIN(x, from.width - 1) * step, step);
        }
    }
    return true;
}

bool kf_encoder_frame_prepare(kf_encoder_frame *frame, const kf_encoder_settings *settings,
                              kf_image *drawn, kf_error *err)
{
    kf_image *image = drawn;
    if (!kf_orientation_is_upright(settings->orientation)) {
        image = &frame->rotated;
        if (!kf_image_reserve(image, settings->size, drawn->format, err))
            return false;
        kf_orient_image(drawn, kf_invert_orientation(settings->orientation), image);
    }
    frame->image = &frame->converted;
    if (!kf_format_is_planar(image->format)) {
        kf_bleed_edges(image);
        return kf_image_reserve(frame->image, image->size, settings->format, err) &&
               kf_convert(&frame->converter, image, nullptr, frame->image, err);
    }
    if (!kf_size_equal(image->size, get_coded_size(settings)))
        return pad_image(frame->image, image, get_coded_size(settings), err);
    if (image->format.depth > settings->format.depth)
        return kf_dither(frame->image, image, err);
    frame->image = image;
    return true;
}

void kf_encoder_frame_release(kf_encoder_frame *frame)
{
    kf_converter_release(&frame->converter);
    kf_image_release(&frame->rotated);
    kf_image_release(&frame->converted);
}

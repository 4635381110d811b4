#include "decode/image/bitstream_module.h"

#include "decode/image/heif_boxes.h"
#include "util/module.h"

#include <libavcodec/avcodec.h>

/* libavcodec requires AV_INPUT_BUFFER_PADDING_SIZE bytes after its input. */
static uint8_t *copy_with_padding(GBytes *bytes, int *size)
{
    *size = (int)MIN(g_bytes_get_size(bytes), INT_MAX / 2);
    uint8_t *copy = av_mallocz((size_t)*size + AV_INPUT_BUFFER_PADDING_SIZE);
    if (copy)
        memcpy(copy, g_bytes_get_data(bytes, nullptr), (size_t)*size);
    return copy;
}

/* HEVC parameter sets are in the hvcC property, which avcodec_open2 parses as extradata. */
static void read_hevc(AVCodecContext *context, GBytes *hvcc)
{
    context->extradata = copy_with_padding(hvcc, &context->extradata_size);
    if (context->extradata)
        avcodec_open2(context, avcodec_find_decoder(AV_CODEC_ID_HEVC), nullptr);
}

/* Each AV1 item starts with a sequence header. */
static void read_av1(AVCodecContext *context, GBytes *item)
{
    context->codec_id = AV_CODEC_ID_AV1;
    AVCodecParserContext *parser = av_parser_init(AV_CODEC_ID_AV1);
    int size = 0;
    uint8_t *data = copy_with_padding(item, &size);
    uint8_t *frame = nullptr;
    int frame_size = 0;
    if (parser && data)
        av_parser_parse2(parser, context, &frame, &frame_size, data, size, 0, 0, 0);
    av_free(data);
    av_parser_close(parser);
}

static kf_cicp find_hdr(GBytes *file)
{
    constexpr int MAX_ITEMS = 8; /* enough to pass alpha and metadata items */
    av_log_set_level(AV_LOG_QUIET);
    AVCodecContext *context = avcodec_alloc_context3(nullptr);
    if (!context)
        return (kf_cicp){ 0 };
    g_autoptr(GBytes) hvcc = kf_heif_find_property(file, "hvcC");
    if (hvcc)
        read_hevc(context, hvcc);
    for (int i = 0; !hvcc && i < MAX_ITEMS && !kf_transfer_is_hdr((int)context->color_trc); i++) {
        g_autoptr(GBytes) item = kf_heif_get_item_data(file, i);
        if (item)
            read_av1(context, item);
    }
    const kf_cicp cicp = kf_transfer_is_hdr((int)context->color_trc)
                             ? (kf_cicp){ .primaries = (int)context->color_primaries,
                                          .transfer = (int)context->color_trc }
                             : (kf_cicp){ 0 };
    avcodec_free_context(&context);
    return cicp;
}

KF_MODULE_EXPORT const kf_bitstream_module kf_module_bitstream = { .find_hdr = find_hdr };

#include "encode/core/libav_encoder.h"

bool kf_check_av_result(const char *output_path, int code, kf_error *err)
{
    constexpr int MAX_ERRNO = 4095;
    if (code >= 0)
        return true;
    if (code >= -MAX_ERRNO && code != AVERROR(EINVAL) && code != AVERROR(ERANGE))
        return kf_fail_writing(err, output_path, AVUNERROR(code));
    return kf_fail(err, KF_ERR_OUTPUT,
                   "%s: cannot encode it (%s); try another size, rate or format", output_path,
                   av_err2str(code));
}

AVCodecContext *kf_create_av_encoder(const char *output_path, const char *encoder_name,
                                     kf_error *err)
{
    const AVCodec *codec = avcodec_find_encoder_by_name(encoder_name);
    AVCodecContext *context = codec ? avcodec_alloc_context3(codec) : nullptr;
    if (context)
        context->flags |= AV_CODEC_FLAG_BITEXACT | AV_CODEC_FLAG_GLOBAL_HEADER;
    else if (codec)
        kf_fail_memory(err);
    else
        kf_set_error(err, KF_ERR_OUTPUT,
                     "%s: this libavcodec has no %s encoder; install a full build of FFmpeg",
                     output_path, encoder_name);
    return context;
}

bool kf_open_av_encoder(const char *output_path, AVCodecContext *context, const char *options,
                        kf_error *err)
{
    AVDictionary *dictionary = nullptr;
    int code = av_dict_parse_string(&dictionary, options, "=", " ", 0);
    if (code >= 0)
        code = avcodec_open2(context, context->codec, &dictionary);
    av_dict_free(&dictionary);
    return kf_check_av_result(output_path, code, err);
}

int kf_encode_av_frame(AVCodecContext *context, const AVFrame *frame, GQueue *packets)
{
    int code = avcodec_send_frame(context, frame);
    while (code >= 0) {
        AVPacket *packet = av_packet_alloc();
        code = packet ? avcodec_receive_packet(context, packet) : AVERROR(ENOMEM);
        if (code >= 0)
            g_queue_push_tail(packets, packet);
        else
            av_packet_free(&packet);
    }
    return code == AVERROR(EAGAIN) || code == AVERROR_EOF ? 0 : code;
}

void kf_free_packet(void *packet)
{
    av_packet_free(&(AVPacket *){ packet });
}

int kf_set_extradata(uint8_t **extradata, int *size, const GByteArray *data)
{
    if (!data)
        return AVERROR_INVALIDDATA;
    uint8_t *copy = av_malloc(data->len + AV_INPUT_BUFFER_PADDING_SIZE);
    if (!copy)
        return AVERROR(ENOMEM);
    memset(mempcpy(copy, data->data, data->len), 0, AV_INPUT_BUFFER_PADDING_SIZE);
    av_free(*extradata);
    *extradata = copy;
    *size = (int)data->len;
    return 0;
}

int kf_set_packet_data(AVPacket *packet, const GByteArray *data)
{
    uint8_t *copy = nullptr;
    int size = 0;
    int code = kf_set_extradata(&copy, &size, data);
    if (code < 0)
        return code;
    av_buffer_unref(&packet->buf);
    code = av_packet_from_data(packet, copy, size);
    if (code < 0)
        av_free(copy);
    return code;
}

int kf_offset_frame_qp(AVFrame *frame, AVRational offset)
{
    const AVRegionOfInterest region = { .self_size = sizeof region,
                                        .bottom = frame->height,
                                        .right = frame->width,
                                        .qoffset = offset };
    const AVFrameSideData *side_data =
        av_frame_new_side_data(frame, AV_FRAME_DATA_REGIONS_OF_INTEREST, sizeof region);
    if (!side_data)
        return AVERROR(ENOMEM);
    memcpy(side_data->data, &region, sizeof region);
    return 0;
}

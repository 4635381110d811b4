/* FFmpeg 5.1 cannot decode animated WebP. */
#include "decode/media/decoder_backend.h"
#include "decode/media/frame_rate.h"
#include "decode/media/libav_compat.h"
#include "util/file.h"

#include <libavutil/imgutils.h>
#include <webp/demux.h>

#define MILLISECOND (KF_ONE / 1000)

typedef struct webp_decoder {
    GBytes *file;
    WebPAnimDecoder *decoder;
    WebPAnimInfo info;
    int decoded_count;
    kf_decimal time;
} webp_decoder;

static void close_webp(void *self)
{
    webp_decoder *webp = self;
    WebPAnimDecoderDelete(webp->decoder);
    g_bytes_unref(webp->file);
    g_free(webp);
}

static bool open_decoder(webp_decoder *webp, const char *path, kf_error *err)
{
    WebPData data = { 0 };
    data.bytes = g_bytes_get_data(webp->file, &data.size);
    int width = 0;
    int height = 0;
    if (WebPGetInfo(data.bytes, data.size, &width, &height)) {
        if (!kf_check_input_size(path, width, height, err))
            return false;
        webp->decoder = WebPAnimDecoderNew(&data, nullptr);
    }
    return (webp->decoder && WebPAnimDecoderGetInfo(webp->decoder, &webp->info)) ||
           kf_fail(err, KF_ERR_INPUT, "%s: corrupt or truncated; copy or export it again", path);
}

static void *open_webp(const char *path, int, bool, kf_error *err)
{
    webp_decoder *webp = g_new0(webp_decoder, 1);
    webp->file = kf_file_read(path, err);
    if (webp->file && open_decoder(webp, path, err))
        return webp;
    close_webp(webp);
    return nullptr;
}

/* Browsers display a frame with a zero duration for 100 ms. */
static kf_decimal get_frame_duration(const webp_decoder *webp, int index)
{
    WebPIterator frame;
    const int declared =
        WebPDemuxGetFrame(WebPAnimDecoderGetDemuxer(webp->decoder), index + 1, &frame)
            ? frame.duration
            : 0;
    WebPDemuxReleaseIterator(&frame);
    return declared ? declared * MILLISECOND : KF_ONE / 10;
}

static bool probe(void *self, const AVFrame *, kf_trim trim, kf_video_info *info, kf_error *)
{
    const webp_decoder *webp = self;
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(kf_decimal));
    info->max_frame_count = webp->info.frame_count;
    for (int i = 0; i < info->max_frame_count; i++) {
        info->last_time = info->seconds;
        g_array_append_val(times, info->last_time);
        info->seconds += get_frame_duration(webp, i);
    }
    kf_choose_rate(info, times, trim, (kf_rate_hints){ .tick = MILLISECOND, .is_animation = true });
    return true;
}

static kf_decode_result decode(void *self, AVFrame *frame)
{
    webp_decoder *webp = self;
    if (!WebPAnimDecoderHasMoreFrames(webp->decoder))
        return KF_DECODE_END;
    uint8_t *pixels = nullptr;
    int end = 0;
    frame->format = AV_PIX_FMT_RGBA;
    frame->width = (int)webp->info.canvas_width;
    frame->height = (int)webp->info.canvas_height;
    if (!WebPAnimDecoderGetNext(webp->decoder, &pixels, &end) || av_frame_get_buffer(frame, 0) < 0)
        return KF_DECODE_CORRUPT;
    const int row_size = frame->width * KF_RGBA;
    av_image_copy_plane(frame->data[0], frame->linesize[0], pixels, row_size, row_size,
                        frame->height);
    frame->pts = webp->time;
    webp->time += KF_FRAME_DURATION(frame) = get_frame_duration(webp, webp->decoded_count++);
    return KF_DECODE_FRAME;
}

const kf_decoder_backend kf_webp_backend = {
    .probe = probe, .open = open_webp, .decode = decode, .close = close_webp
};

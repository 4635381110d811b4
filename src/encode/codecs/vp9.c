/* WebM stores alpha as a second VP9 stream, in the BlockAdditions of the colour packets. libavcodec
 * would encode both with the same settings, so each has its own encoder here. */
#include "decode/media/av_frame_view.h"
#include "encode/codecs/codecs.h"
#include "encode/core/laplacian.h"

#include <libavutil/intreadwrite.h>

enum { LOSSLESS_QP = 0 };

static const char fastest_options[] = "deadline=realtime cpu-used=8";

typedef struct vp9_state {
    AVCodecContext *color, *alpha;
    AVFrame *frame;
    AVPacket *alpha_packet;
    uint8_t *neutral_chroma_row; /* shared by all chroma rows of the alpha stream */
    int64_t coded_frame_count;
    bool is_fast;        /* `color` was opened with fastest_options, in place of slower ones */
    bool has_dense_text; /* in the last frame that was measured */
} vp9_state;

static void free_state(void *self)
{
    vp9_state *state = self;
    avcodec_free_context(&state->color);
    avcodec_free_context(&state->alpha);
    av_frame_free(&state->frame);
    av_packet_free(&state->alpha_packet);
    g_free(state->neutral_chroma_row);
    g_free(state);
}

static bool open_stream(const kf_encoder *encoder, AVCodecContext **stream,
                        const char *speed_options, kf_error *err)
{
    avcodec_free_context(stream);
    AVCodecContext *context = *stream = kf_encoder_create_context(encoder, err);
    if (!context)
        return false;
    if (context->pix_fmt == AV_PIX_FMT_YUVA420P)
        context->pix_fmt = AV_PIX_FMT_YUV420P;
    /* With crf=63, `qmax` alone sets each frame's QP. */
    g_autofree char *options = g_strdup_printf("%s lag-in-frames=0 tile-columns=3 "
                                               "frame-parallel=0 g=9999 b=0 qmin=0 qmax=63 crf=63",
                                               speed_options);
    return kf_open_av_encoder(encoder->settings->output_path, context, options, err);
}

/* The fastest options take a quarter of the time, and a lower QP removes their lag in all but
 * smooth pictures. A key frame for each change of options would also have to be one in alpha. */
static bool may_be_fast(const kf_encoder *encoder)
{
    const kf_encoder_settings *settings = encoder->settings;
    return encoder->content == KF_CONTENT_STILLS && settings->quality == KF_QUALITY_NORMAL &&
           settings->format.depth == 8 && settings->format.channel_count != KF_RGBA &&
           !kf_is_tiny_video(settings);
}

/* At 10 bits, or in a smooth picture, banding is the most visible error. */
static bool needs_fine_coding(const kf_encoder *encoder)
{
    const vp9_state *state = encoder->private_data;
    return encoder->settings->format.depth > 8 || (may_be_fast(encoder) && !state->is_fast);
}

/* With deadline=realtime and cpu-used above 4, libvpx only estimates block costs, and flat blocks
 * lag behind a fade. Newer versions do so at any cpu-used. */
static const char *select_speed_options(const kf_encoder *encoder)
{
    const vp9_state *state = encoder->private_data;
    if (state->is_fast || encoder->settings->quality == KF_QUALITY_DRAFT)
        return fastest_options;
    return needs_fine_coding(encoder) ? "deadline=good cpu-used=5" : "deadline=realtime cpu-used=4";
}

static bool open_color_stream(const kf_encoder *encoder, bool is_fast, kf_error *err)
{
    vp9_state *state = encoder->private_data;
    state->is_fast = is_fast;
    state->coded_frame_count = 0;
    return open_stream(encoder, &state->color, select_speed_options(encoder), err);
}

/* encoder->context is never opened; it only holds the stream parameters. */
static bool open_encoder(kf_encoder *encoder, kf_error *err)
{
    vp9_state *state = encoder->private_data = g_new0(vp9_state, 1);
    if (!open_color_stream(encoder, may_be_fast(encoder), err))
        return false;
    if (encoder->settings->format.channel_count != KF_RGBA)
        return true;
    const size_t width = (size_t)encoder->settings->size.width;
    state->neutral_chroma_row = memset(g_malloc(width), 128, width);
    state->frame = av_frame_alloc();
    state->alpha_packet = av_packet_alloc();
    return ((state->frame && state->alpha_packet) || kf_fail_memory(err)) &&
           open_stream(encoder, &state->alpha, fastest_options, err);
}

static bool has_solid_luma(const AVFrame *frame, int depth)
{
    const size_t sample_size = depth > 8 ? 2 : 1;
    const size_t row_size = (size_t)frame->width * sample_size;
    const uint8_t *first_row = frame->data[0];
    bool is_solid = memcmp(first_row, first_row + sample_size, row_size - sample_size) == 0;
    for (ptrdiff_t y = 1; is_solid && y < frame->height; y++)
        is_solid = memcmp(first_row, first_row + y * frame->linesize[0], row_size) == 0;
    return is_solid;
}

/* Frames between refreshes are predicted from the last refresh, so a high QP suffices. */
static int select_qp(const kf_encoder *encoder, int64_t index)
{
    static const int qp_percent_by_quality[] = { [KF_QUALITY_DRAFT] = 140,
                                                 [KF_QUALITY_NORMAL] = 100,
                                                 [KF_QUALITY_HIGH] = 33 };
    enum { REFRESH_INTERVAL = 10 };
    static const struct vp9_qp_table {
        int hold, refresh, midpoint, other;
    } qps_default = { 8, 10, 22, 31 }, qps_fast = { 8, 9, 16, 19 }, qps_text = { 8, 2, 19, 19 },
      qps_fine = { 5, 7, 13, 17 };
    const vp9_state *state = encoder->private_data;
    const kf_encoder_settings *settings = encoder->settings;
    const kf_scene scene = kf_timeline_get_scene(settings->timeline, index);
    const bool starts_hold = kf_encoder_starts_hold(encoder, index);
    /* At any other QP, a solid frame may keep a residue of the previous picture. */
    if (kf_timeline_is_covered(settings->timeline, scene) ||
        (starts_hold && has_solid_luma(encoder->frame, settings->format.depth)))
        return LOSSLESS_QP;
    const int64_t phase = state->coded_frame_count % REFRESH_INTERVAL;
    const struct vp9_qp_table *qps = state->has_dense_text        ? &qps_text
                                     : state->is_fast             ? &qps_fast
                                     : needs_fine_coding(encoder) ? &qps_fine
                                                                  : &qps_default;
    const int base_qp = starts_hold                                    ? qps->hold
                        : phase == 0 || index == settings->frames.last ? qps->refresh
                        : phase == REFRESH_INTERVAL / 2                ? qps->midpoint
                                                                       : qps->other;
    return base_qp * qp_percent_by_quality[settings->quality] /
           (kf_is_tiny_video(settings) ? 130 : 100);
}

/* A change of options starts with a key frame, so the fast ones resume only at another. */
static bool adapt_speed(const kf_encoder *encoder, int64_t index)
{
    constexpr double MIN_VISIBILITY = 0.1;
    constexpr double MAX_SMOOTH_LAPLACIAN = 0.3;
    /* The fastest options refine text's colour fringes only in the refresh frames. */
    constexpr kf_laplacian MIN_TEXT_LAPLACIAN = { .mean = 4, .weighted_mean = 50 };
    vp9_state *state = encoder->private_data;
    const double visibility = kf_timeline_get_visibility(encoder->settings->timeline, index);
    if (!may_be_fast(encoder) || visibility < MIN_VISIBILITY ||
        (!state->is_fast && encoder->frame->pict_type != AV_PICTURE_TYPE_I))
        return true;
    const kf_image image = kf_wrap_av_frame(encoder->frame, encoder->settings->format);
    const kf_laplacian laplacian = kf_measure_laplacian(&image);
    state->has_dense_text =
        laplacian.mean >= MIN_TEXT_LAPLACIAN.mean * visibility &&
        laplacian.weighted_mean >= MIN_TEXT_LAPLACIAN.weighted_mean * visibility;
    const bool is_fast = laplacian.mean >= MAX_SMOOTH_LAPLACIAN * visibility;
    return is_fast == state->is_fast || open_color_stream(encoder, is_fast, &(kf_error){});
}

static int encode_stream(AVCodecContext *stream, const AVFrame *frame, int qp, AVPacket *packet)
{
    stream->qmax = qp;
    const int code = avcodec_send_frame(stream, frame);
    return code < 0 ? code : avcodec_receive_packet(stream, packet);
}

/* Alpha is lossless, because any error would be visible in transparent areas. */
static int encode_alpha(const vp9_state *state, const AVFrame *frame)
{
    av_frame_unref(state->frame);
    const int code = av_frame_ref(state->frame, frame);
    if (code < 0)
        return code;
    state->frame->data[0] = frame->data[3];
    state->frame->linesize[0] = frame->linesize[3];
    state->frame->data[1] = state->frame->data[2] = state->neutral_chroma_row;
    state->frame->linesize[1] = state->frame->linesize[2] = 0;
    return encode_stream(state->alpha, state->frame, LOSSLESS_QP, state->alpha_packet);
}

static int attach_alpha(AVPacket *packet, const AVPacket *alpha)
{
    enum { BLOCK_ADD_ID_SIZE = 8, ALPHA_BLOCK_ADD_ID = 1 };
    uint8_t *side_data = av_packet_new_side_data(packet, AV_PKT_DATA_MATROSKA_BLOCKADDITIONAL,
                                                 BLOCK_ADD_ID_SIZE + (size_t)alpha->size);
    if (!side_data)
        return AVERROR(ENOMEM);
    AV_WB64(side_data, ALPHA_BLOCK_ADD_ID);
    memcpy(side_data + BLOCK_ADD_ID_SIZE, alpha->data, (size_t)alpha->size);
    return 0;
}

/* Writes a show_existing_frame header for reference slot 0, where libvpx keeps the last frame. */
static int write_show_existing_frame(kf_pixel_format format, int64_t pts, AVPacket *packet)
{
    static const uint8_t headers[][2] = { { 0x88 }, { 0xa8 }, { 0x98 }, { 0xb4, 0 } };
    const int profile = 2 * (format.depth > 8) + (format.layout != KF_YUV420);
    av_packet_unref(packet);
    const int code = av_new_packet(packet, profile == 3 ? 2 : 1);
    if (code >= 0)
        memcpy(packet->data, headers[profile], (size_t)packet->size);
    packet->pts = packet->dts = pts;
    return code;
}

static int encode_frame(kf_encoder *encoder, int64_t index)
{
    const AVFrame *frame = encoder->frame;
    AVPacket *packet = av_packet_alloc();
    if (!packet)
        return AVERROR(ENOMEM);
    g_queue_push_tail(&encoder->packets, packet);
    vp9_state *state = encoder->private_data;
    if (kf_encoder_is_repeat(encoder, index)) {
        const int code = write_show_existing_frame(encoder->settings->format, frame->pts, packet);
        return code >= 0 && state->alpha ? attach_alpha(packet, packet) : code;
    }
    if (!adapt_speed(encoder, index))
        return AVERROR(ENOMEM); /* the stream has opened before */
    int code = encode_stream(state->color, frame, select_qp(encoder, index), packet);
    state->coded_frame_count++;
    if (code >= 0 && state->alpha)
        code = encode_alpha(state, frame);
    return code >= 0 && state->alpha ? attach_alpha(packet, state->alpha_packet) : code;
}

const kf_codec_ops kf_vp9_ops = { .open = open_encoder,
                                  .encode_frame = encode_frame,
                                  .free_private_data = free_state };

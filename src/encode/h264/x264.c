/* x264 for motion, which follows the GOP plan, and for other content, which follows it only where
 * the frame is covered. */
#include "encode/h264/gop_plan.h"
#include "encode/h264/h264_encoders.h"
#include "encode/h264/x264_zones.h"
#include "format/h264/level.h"
#include "format/h264/nal.h"

#include <libavutil/opt.h>

void kf_x264_append_stream_params(GString *params, const kf_encoder_settings *settings)
{
    /* One level of chroma is two of blue, and flat colours must be accurate. */
    static const int chroma_qp_offsets[] = { [KF_CONTENT_STILLS] = -7,
                                             [KF_CONTENT_MOTION] = 0,
                                             [KF_CONTENT_VIDEO] = -4 };
    const kf_rate rate = settings->timeline->rate;
    const int level =
        kf_h264_find_level(settings->size, settings->format, (double)rate.num / rate.den, nullptr);
    /* Every machine must produce the same bytes. */
    g_string_append(params, ":cpu-independent=1:stitchable=1:force-cfr=1");
    /* Only a chunk's first frame is a key frame. Without open-gop, a forced I-frame would be an IDR
     * frame, which earlier B-frames cannot reference. */
    g_string_append(params, ":keyint=infinite:min-keyint=1000000:open-gop=1");
    g_string_append_printf(params, ":weightb=1:weightp=1:psy=0:level=%d:chroma-qp-offset=%d",
                           level ? level : KF_H264_MAX_LEVEL,
                           chroma_qp_offsets[settings->min_content]);
    if (settings->min_content < KF_CONTENT_VIDEO)
        g_string_append_printf(params, ":bframes=%d:b-pyramid=none", KF_X264_MAX_SPAN - 1);
}

bool kf_x264_open(kf_encoder *encoder, const GString *params, kf_error *err)
{
    g_autofree char *options =
        g_strconcat("preset=superfast x264-params=", params->str + 1, nullptr);
    return kf_encoder_open_context(encoder, options, err);
}

/* A wide search is slow, but only it finds a picture that has moved far. */
static void append_motion_params(GString *params, const kf_encoder *encoder, const GArray *plan)
{
    constexpr int MAX_HEX_DISTANCE = 24;
    constexpr int MARGIN = 16;
    constexpr int MAX_RANGE = 256;
    double distance = 0;
    for (guint i = 0; i < plan->len; i++)
        distance = MAX(distance, g_array_index(plan, kf_reference, i).distance);
    g_string_append_printf(params, ":me=%s:merange=%d", distance > MAX_HEX_DISTANCE ? "umh" : "hex",
                           (int)MIN(distance + MARGIN, MAX_RANGE));
    /* Detail that a reference frame loses is missing from all frames around it. */
    g_string_append(params,
                    ":chroma-me=0:subme=2:trellis=1:dct-decimate=0:fast-pskip=0:deblock=-1,-1");
    /* Temporal prediction follows steady motion and fades. Spatial prediction would spread one
     * block's reference over a flat area, and tear a gradient. */
    g_string_append(params, ":scenecut=0:b-adapt=0:direct=temporal");
    kf_x264_append_zones(params, encoder->settings, plan);
}

/* A small frame has more detail in each block, and needs finer motion search and rounding. In a
 * large one even choosing frame types is slow, so they follow a pattern. */
static bool is_large_video(const kf_encoder *encoder)
{
    return encoder->content != KF_CONTENT_MOTION &&
           kf_size_get_area(encoder->settings->size) > 1280 * 720;
}

static void append_video_params(GString *params, const kf_encoder *encoder)
{
    constexpr double CRF = 20.5; /* below x264's default, to compensate for the faster preset */
    /* The lower qcomp moves bits from noise to the detail that later frames reuse. */
    g_string_append_printf(params, ":me=dia:mbtree=1:rc-lookahead=20:aq-strength=0.9:crf=%g:%s",
                           CRF + kf_get_qp_offset(encoder->settings),
                           is_large_video(encoder) ? "subme=2:b-adapt=0:direct=temporal:qcomp=0.5"
                                                   : "subme=3:trellis=1");
}

/* The thread count affects the bytes, so it must not depend on the cores. Motion uses slice
 * threads, because its frames are so cheap that frame threads would contend for a lock. */
static void set_threads(const kf_encoder *encoder)
{
    constexpr size_t PIXELS_PER_THREAD = 640 * 360;
    constexpr int MAX_THREADS = 8;
    constexpr int MIN_FRAME_THREADS = 3;
    const bool is_motion = encoder->content == KF_CONTENT_MOTION;
    const int count =
        (int)MIN(kf_size_get_area(encoder->settings->size) / PIXELS_PER_THREAD, MAX_THREADS);
    encoder->context->thread_type = is_motion ? FF_THREAD_SLICE : FF_THREAD_FRAME;
    /* A frame thread often waits for the previous one, so more are needed to fill the cores. */
    encoder->context->thread_count =
        is_motion ? MAX(count, 1) : MAX(count * 3 / 2, MIN_FRAME_THREADS);
}

/* Returns a type for each frame of the chunk. The first is always a key frame. */
static enum AVPictureType *choose_frame_types(const kf_encoder *encoder, const GArray *plan)
{
    /* Fades and transitions need closer reference frames. */
    enum { HOLD_SPAN = 4, RAMP_SPAN = 2 };
    const int64_t count = kf_range_get_count(encoder->frames);
    enum AVPictureType *types = g_new0(enum AVPictureType, (size_t)count);
    for (int64_t i = 1; is_large_video(encoder) && i < count; i++) {
        const bool is_hold =
            kf_timeline_get_segment(encoder->settings->timeline, encoder->frames.first + i).is_hold;
        if (i % (is_hold ? HOLD_SPAN : RAMP_SPAN) == 0)
            types[i] = AV_PICTURE_TYPE_P;
    }
    for (guint i = 1; i < plan->len; i++) {
        const kf_reference *frame = &g_array_index(plan, kf_reference, i);
        if (encoder->content == KF_CONTENT_MOTION || frame->visibility == 0)
            types[frame->index - encoder->frames.first] =
                frame->is_intra ? AV_PICTURE_TYPE_I : AV_PICTURE_TYPE_P;
    }
    return types;
}

static bool open_encoder(kf_encoder *encoder, kf_error *err)
{
    g_autoptr(GArray) plan = kf_plan_gop(encoder->settings, encoder->frames);
    g_autoptr(GString) params = g_string_new(":partitions=i8x8,i4x4");
    kf_x264_append_stream_params(params, encoder->settings);
    if (encoder->content == KF_CONTENT_MOTION)
        append_motion_params(params, encoder, plan);
    else
        append_video_params(params, encoder);
    set_threads(encoder);
    encoder->private_data = choose_frame_types(encoder, plan);
    encoder->reorder_depth = encoder->settings->min_content < KF_CONTENT_VIDEO ? 1 : 2;
    return kf_x264_open(encoder, params, err);
}

/* At a constant rate factor x264 ignores an I-frame's zone, and a covered frame could be one level
 * off the colour. So it becomes a region of interest with the lowest quantiser. */
int kf_x264_refine_covered_frame(kf_encoder *encoder, int64_t frame_index)
{
    const kf_timeline *timeline = encoder->settings->timeline;
    if (encoder->content == KF_CONTENT_MOTION ||
        !kf_timeline_is_covered(timeline, kf_timeline_get_scene(timeline, frame_index)))
        return 0;
    return kf_offset_frame_qp(encoder->frame, (AVRational){ -1, 1 });
}

static int set_frame_parameters(kf_encoder *encoder, int64_t frame_index)
{
    const enum AVPictureType *types = encoder->private_data;
    encoder->frame->pict_type = types[frame_index - encoder->frames.first];
    return kf_x264_refine_covered_frame(encoder, frame_index);
}

/* x264's SEI lists its settings and every zone, and would be stored again with each chunk. */
static int remove_sei(kf_encoder *, AVPacket *packet)
{
    if (!(packet->flags & AV_PKT_FLAG_KEY))
        return 0;
    g_autoptr(GByteArray) slices = g_byte_array_new();
    kf_nal_reader reader = { .rest = kf_get_packet_data(packet) };
    for (kf_span nal; kf_nal_read(&reader, &nal);) {
        if (kf_h264_is_slice(nal))
            kf_nal_append(slices, KF_NAL_ANNEX_B, nal);
    }
    return kf_set_packet_data(packet, slices);
}

const kf_codec_ops kf_x264_ops = { .open = open_encoder,
                                   .set_frame_parameters = set_frame_parameters,
                                   .filter_packet = remove_sei,
                                   .free_private_data = g_free };

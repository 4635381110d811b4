/* x265 for frames that share a track with another encoder's. */
#include "encode/codecs/codecs.h"
#include "format/h264/nal.h"

/* x265 pads a frame to whole coding units, and must reach the clip's coded size. Returns the
 * fastest size of coding unit that does, or 0. */
static int choose_min_cu_size(const kf_hevc_parameter_set *sps, kf_size size)
{
    static const int cu_sizes[] = { 16, 8, 32 };
    for (size_t i = 0; i < G_N_ELEMENTS(cu_sizes); i++) {
        if ((uint32_t)FFALIGN(size.width, cu_sizes[i]) == sps->pic_width_in_luma_samples &&
            (uint32_t)FFALIGN(size.height, cu_sizes[i]) == sps->pic_height_in_luma_samples)
            return cu_sizes[i];
    }
    return 0;
}

enum { CTU_SIZE = 32 }; /* the least that level 5 allows */

bool kf_x265_can_splice(const kf_hevc_parameter_set *sps, kf_size size)
{
    enum { MAIN = 1, MAIN_10 = 2, RANGE_EXTENSIONS = 4 };
    const uint32_t profile = sps->profile.profile_idc;
    return (profile == MAIN || profile == MAIN_10 || profile == RANGE_EXTENSIONS) &&
           sps->chroma_format_idc != 0 && MIN(size.width, size.height) >= CTU_SIZE &&
           choose_min_cu_size(sps, size);
}

/* x265 needs 2 more frame buffers than it reorders, besides the current one. */
static const char *choose_gop_structure(const kf_hevc_splice_limits *limits)
{
    const kf_hevc_parameter_set *sps = &limits->sps;
    const uint32_t reorder_depth = MIN((uint32_t)limits->reorder_depth, sps->max_num_reorder_pics);
    if (reorder_depth >= 2 && sps->max_dec_pic_buffering_minus1 >= 4)
        return "keyint=-1:bframes=3";
    if (reorder_depth >= 1 && sps->max_dec_pic_buffering_minus1 >= 3)
        return "keyint=-1:bframes=2:b-pyramid=0";
    enum { INTRA_CONSTRAINT_FLAG = 1 << 13 };
    return sps->profile.constraint_flags[0] & INTRA_CONSTRAINT_FLAG ? "keyint=1"
                                                                    : "keyint=-1:bframes=0";
}

/* x265 derives its level from each chunk's rate limit, but all chunks must have the same header. */
static int set_profile(AVCodecContext *context, kf_hevc_profile profile)
{
    g_autoptr(GByteArray) header = g_byte_array_new();
    kf_nal_reader reader = { .rest = { context->extradata, (size_t)context->extradata_size } };
    kf_hevc_parameter_set set;
    for (kf_span nal; kf_nal_read(&reader, &nal);) {
        if (!kf_hevc_parse_parameter_set(nal, &set))
            continue;
        set.profile = profile;
        g_autoptr(GByteArray) rewritten = kf_hevc_rewrite_parameter_set(nal, set);
        if (!rewritten)
            return AVERROR_BUG;
        kf_nal_append(header, KF_NAL_ANNEX_B, kf_span_from_array(rewritten));
    }
    return kf_set_extradata(&context->extradata, &context->extradata_size, header);
}

static bool open_encoder(kf_encoder *encoder, kf_error *err)
{
    const kf_encoder_settings *settings = encoder->settings;
    const kf_hevc_splice_limits *limits = &settings->hevc_splice;
    encoder->context->sample_aspect_ratio = (AVRational){ limits->sar_width, limits->sar_height };
    kf_encoder_limit_bit_rate(encoder, kf_hevc_get_max_bit_rate(&limits->sps.profile));
    /* vbv-end lets the chunk's second half spend 3/4 of the buffer, and qpmin keeps it from doing
     * so where the content does not need it. total-frames includes the copy in encode_frame. */
    g_autofree char *buffer_params =
        g_strdup_printf(":qpmin=14:vbv-end=0.25:vbv-end-fr-adj=0.5:total-frames=%d",
                        (int)kf_range_get_count(encoder->frames) + 1);
    /* With qcomp=1, the quantiser is constant until the bit rate limit raises it. With frame
     * threads or a shorter lookahead it reacts late, and then oscillates. const-vbv makes
     * the bytes independent of the cores. A rate limit or aq-mode turns on cu_qp_delta, so aq-mode
     * gives all chunks the same PPS. */
    g_autofree char *options = g_strdup_printf(
        "preset=ultrafast forced-idr=1 x265-params=log-level=none:info=0:open-gop=0:b-adapt=0:"
        "weightp=1:psy-rd=0:cutree=0:aq-mode=1:aq-strength=0.01:crf=14:qcomp=1:pbratio=1:"
        "rc-lookahead=12:const-vbv=1:frame-threads=1:pools=%d:ctu=%d:min-cu-size=%d:%s%s",
        encoder->context->thread_count, CTU_SIZE, choose_min_cu_size(&limits->sps, settings->size),
        choose_gop_structure(limits), encoder->context->rc_max_rate ? buffer_params : "");
    return kf_encoder_open_context(encoder, options, err) &&
           kf_check_av_result(settings->output_path,
                              set_profile(encoder->context, limits->sps.profile), err);
}

/* With nothing in its lookahead, x265 refills a low rate buffer by skipping the whole frame. So a
 * copy of the last frame follows it, and is then discarded. No B-frame can refer to that copy. */
static int encode_frame(kf_encoder *encoder, int64_t frame_index)
{
    AVCodecContext *context = encoder->context;
    AVFrame *frame = encoder->frame;
    const bool is_last = frame_index == encoder->frames.last;
    const bool needs_copy = is_last && context->rc_max_rate;
    if (needs_copy && frame_index > encoder->frames.first && frame->pict_type != AV_PICTURE_TYPE_I)
        frame->pict_type = AV_PICTURE_TYPE_P;
    int code = kf_encode_av_frame(context, frame, &encoder->packets);
    if (code >= 0 && needs_copy) {
        frame->pts++;
        frame->pict_type = AV_PICTURE_TYPE_P;
        code = kf_encode_av_frame(context, frame, &encoder->packets);
    }
    if (code >= 0 && is_last)
        code = kf_encode_av_frame(context, nullptr, &encoder->packets);
    if (code >= 0 && needs_copy)
        kf_free_packet(g_queue_pop_tail(&encoder->packets));
    return code;
}

const kf_codec_ops kf_x265_splice_ops = { .open = open_encoder, .encode_frame = encode_frame };

#include "encode/codecs/codecs.h"

#include <libavcodec/bsf.h>

static const char common_params[] =
    /* frame-threads affects the bitstream, so it must not depend on the core count. */
    "frame-threads=2:"
    /* In a linear fade, each of three B-frames is the plain mean of its two references. */
    "bframes=3:b-adapt=0";

/* Stills have no motion, and their B-frames little residual. Banding appears first in chroma. */
static const char stills_params[] = "rc-lookahead=4:merange=4:max-merge=1:psy-rd=0:pbratio=3:"
                                    "cbqpoffs=-3:crqpoffs=-3:qp=";
static const char motion_params[] = "rc-lookahead=8:crf=";

/* x265 rejects a frame smaller than one coding tree unit. */
static int select_ctu_size(const AVCodecContext *context)
{
    int ctu_size = 64;
    while (ctu_size > MIN(context->width, context->height))
        ctu_size /= 2;
    return ctu_size;
}

/* Sets the conformance window to crop the padding of a frame that was too small for x265. */
static int crop_padding(AVCodecContext *context, kf_size size)
{
    /* x265 pads the other dimension to whole coding units, and this replaces its crop. */
    enum { MIN_CU_SIZE = 16 };
    g_autofree char *filter_spec = g_strdup_printf("hevc_metadata=crop_right=%d:crop_bottom=%d",
                                                   FFALIGN(size.width, MIN_CU_SIZE) - size.width,
                                                   FFALIGN(size.height, MIN_CU_SIZE) - size.height);
    AVBSFContext *filter = nullptr;
    int code = av_bsf_list_parse_str(filter_spec, &filter);
    if (code >= 0)
        code = avcodec_parameters_from_context(filter->par_in, context);
    if (code >= 0)
        code = av_bsf_init(filter);
    if (code >= 0) {
        FFSWAP(uint8_t *, context->extradata, filter->par_out->extradata);
        FFSWAP(int, context->extradata_size, filter->par_out->extradata_size);
        context->width = size.width;
        context->height = size.height;
    }
    av_bsf_free(&filter);
    return code;
}

bool kf_x265_open(const kf_encoder *encoder, const char *params, kf_error *err)
{
    AVCodecContext *context = encoder->context;
    const kf_size size = encoder->settings->size;
    const bool is_padded = !kf_size_equal(size, (kf_size){ context->width, context->height });
    g_autofree char *options =
        g_strdup_printf("preset=ultrafast forced-idr=1 x265-params=log-level=none:info=0:"
                        "open-gop=0:keyint=-1:weightp=1:pools=%d:ctu=%d:%s",
                        context->thread_count, select_ctu_size(context), params);
    return kf_encoder_open_context(encoder, options, err) &&
           (!is_padded ||
            kf_check_av_result(encoder->settings->output_path, crop_padding(context, size), err));
}

static bool open_encoder(kf_encoder *encoder, kf_error *err)
{
    static const int qp_by_quality[] = { [KF_QUALITY_DRAFT] = 24,
                                         [KF_QUALITY_NORMAL] = 18,
                                         [KF_QUALITY_HIGH] = 12 };
    /* At 8 bits, rounding would cancel the gain of a lower QP. */
    enum { CRF_OFFSET = 4, QP_OFFSET_8_BIT = 2 };
    const int stills_qp_offset = encoder->settings->format.depth > 8 ? 0 : QP_OFFSET_8_BIT;
    /* CQP and CRF produce different parameter sets, and all chunks must share them. */
    const bool has_only_stills = encoder->settings->max_content == KF_CONTENT_STILLS;
    g_autofree char *params =
        g_strdup_printf("%s:%s%d", common_params, has_only_stills ? stills_params : motion_params,
                        qp_by_quality[encoder->settings->quality] +
                            (has_only_stills ? stills_qp_offset : CRF_OFFSET));
    encoder->reorder_depth = 2; /* for a B-pyramid */
    return kf_x265_open(encoder, params, err);
}

/* A hold starts and ends with a P-frame, so that none of it is predicted from a transition. */
static int set_frame_parameters(kf_encoder *encoder, int64_t index)
{
    AVFrame *frame = encoder->frame;
    const kf_timeline *timeline = encoder->settings->timeline;
    const kf_scene scene = kf_timeline_get_scene(timeline, index);
    const bool is_unblended = scene.level == 0 || kf_timeline_is_covered(timeline, scene);
    if (frame->pict_type == AV_PICTURE_TYPE_NONE && index > encoder->frames.first && is_unblended &&
        kf_encoder_is_repeat(encoder, index) != kf_encoder_is_repeat(encoder, index + 1))
        frame->pict_type = AV_PICTURE_TYPE_P;
    return 0;
}

const kf_codec_ops kf_x265_ops = { .open = open_encoder,
                                   .set_frame_parameters = set_frame_parameters };

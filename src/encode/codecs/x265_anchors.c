/* x265 for the anchors of an interpolated stream. */
#include "encode/codecs/codecs.h"
#include "encode/interpolation/interpolation.h"
#include "format/h264/nal.h"
#include "format/hevc/hevc_slice_writer.h"

#include <math.h>

enum { BASE_QP = 15 };

/* Makes x265's VPS and SPS allow B-frames, and adds the PPS of the skipped slices. */
static int rewrite_parameter_sets(kf_anchor_stream *stream)
{
    kf_hevc_parameter_sets *sets = stream->syntax = g_new0(kf_hevc_parameter_sets, 1);
    AVCodecContext *context = stream->encoder->context;
    g_autoptr(GByteArray) header = g_byte_array_new();
    kf_nal_reader reader = { .rest = { context->extradata, (size_t)context->extradata_size } };
    int set_count = 0;
    kf_hevc_parameter_set set;
    for (kf_span nal; kf_nal_read(&reader, &nal);) {
        const kf_hevc_nal_type type = kf_hevc_get_nal_type(nal);
        if (!kf_hevc_parse_parameter_set(nal, &set) || set.has_optional_tools ||
            (type == KF_HEVC_NAL_PPS && !kf_hevc_parse_slice_syntax(nal, &sets->pps)))
            continue;
        set.max_dec_pic_buffering_minus1 = 2;
        set.max_num_reorder_pics = 1;
        set.max_latency_increase_plus1 = 0;
        if (type == KF_HEVC_NAL_SPS)
            sets->sps = set;
        set_count += kf_nal_append_owned(header, kf_hevc_rewrite_parameter_set(nal, set));
    }
    kf_nal_append_owned(header, kf_hevc_write_skip_pps());
    stream->block_row_count = kf_hevc_get_ctu_row_count(&sets->sps);
    return kf_set_extradata(&context->extradata, &context->extradata_size,
                            set_count == 3 ? header : nullptr);
}

static bool open_stream(kf_anchor_stream *stream, kf_error *err)
{
    stream->has_explicit_weights = true;
    /* Each anchor is encoded at once, at a constant quantiser. Regions of interest need a non-zero
     * aq-strength. Nothing moves. Banding appears first in chroma, but at a lower offset x265 finds
     * its residual too costly, and drops it. */
    g_autofree char *params = g_strdup_printf(
        "frame-threads=1:bframes=0:rc-lookahead=0:cutree=0:crf=%d:qcomp=1:ipratio=1:"
        "aq-mode=1:aq-strength=0.01:temporal-mvp=0:log2-max-poc-lsb=8:"
        "merange=4:max-merge=1:psy-rd=0:cbqpoffs=-3:crqpoffs=-3",
        BASE_QP);
    return kf_x265_open(stream->encoder, params, err) &&
           kf_check_av_result(stream->encoder->settings->output_path,
                              rewrite_parameter_sets(stream), err);
}

/* libavcodec cannot set x265's quantiser for a frame, but can offset it for a region. */
static int set_qp(const kf_encoder *encoder, double qp)
{
    const int qp_range = 51 + 6 * (encoder->settings->format.depth - 8);
    return kf_offset_frame_qp(encoder->frame, (AVRational){ (int)lround(qp) - BASE_QP, qp_range });
}

static bool is_slice(kf_span nal)
{
    return kf_hevc_is_slice(kf_hevc_get_nal_type(nal));
}

static GByteArray *move_slice(const void *sets, kf_span nal, kf_picture_position position)
{
    return kf_hevc_move_slice(nal, sets, position);
}

static GByteArray *write_skip_slice(const void *self, kf_picture_position position,
                                    kf_skip_slice slice)
{
    const kf_hevc_parameter_sets *sets = self;
    return kf_hevc_write_skip_slice(&sets->sps, position, slice);
}

static bool open_encoder(kf_encoder *encoder, kf_error *err)
{
    static const kf_anchor_codec codec = { .open = open_stream,
                                           .set_qp = set_qp,
                                           .is_slice = is_slice,
                                           .move_slice = move_slice,
                                           .write_skip_slice = write_skip_slice };
    return kf_interpolator_open(encoder, &codec, err);
}

const kf_codec_ops kf_hevc_interpolation_ops = { .open = open_encoder,
                                                 .write_frames = kf_interpolator_write,
                                                 .free_private_data = kf_interpolator_free };

/* x264 for the anchors of an interpolated stream. */
#include "encode/h264/h264_encoders.h"
#include "encode/interpolation/interpolation.h"
#include "format/h264/nal.h"
#include "format/h264/slice_writer.h"

#include <libavutil/opt.h>

typedef struct anchor_syntax {
    kf_h264_parameter_sets x264_sets, sets;
} anchor_syntax;

/* Makes x264's parameter sets allow B-frames. They then equal those of kf_x264_ops, with which a
 * stream that has motion or clips must share them; x264 can use only implicit B-frame weights. */
static int rewrite_parameter_sets(kf_anchor_stream *stream)
{
    anchor_syntax *syntax = stream->syntax = g_new0(anchor_syntax, 1);
    enum { EXPLICIT_WEIGHTS = 1, IMPLICIT_WEIGHTS = 2 };
    AVCodecContext *context = stream->encoder->context;
    g_autoptr(GByteArray) header = g_byte_array_new();
    kf_nal_reader reader = { .rest = { .data = context->extradata,
                                       .size = (size_t)context->extradata_size } };
    int set_count = 0;
    for (kf_span nal; kf_nal_read(&reader, &nal);) {
        if (kf_h264_get_nal_type(nal) == KF_H264_NAL_SPS &&
            kf_h264_parse_sps(nal, &syntax->x264_sets.sps)) {
            kf_h264_sps *sps = &syntax->sets.sps;
            *sps = syntax->x264_sets.sps;
            sps->pic_order_cnt_type = 0;
            sps->log2_max_pic_order_cnt_lsb_minus4 =
                g_bit_storage(4 * KF_MAX_ANCHOR_DISTANCE - 1) - 4;
            sps->max_num_ref_frames = sps->max_dec_frame_buffering = 2;
            sps->max_num_reorder_frames = 1;
            stream->block_row_count = sps->pic_height_in_map_units_minus1 + 1;
            set_count += kf_nal_append_owned(header, kf_h264_rewrite_sps(nal, *sps));
        } else if (kf_h264_parse_pps(nal, &syntax->x264_sets.pps)) {
            syntax->sets.pps = syntax->x264_sets.pps;
            syntax->sets.pps.weighted_bipred_idc =
                stream->has_explicit_weights ? EXPLICIT_WEIGHTS : IMPLICIT_WEIGHTS;
            set_count += kf_nal_append_owned(header, kf_h264_rewrite_pps(nal, syntax->sets.pps));
        }
    }
    return kf_set_extradata(&context->extradata, &context->extradata_size,
                            set_count == 2 ? header : nullptr);
}

static bool open_stream(kf_anchor_stream *stream, kf_error *err)
{
    kf_encoder *encoder = stream->encoder;
    stream->has_explicit_weights = encoder->settings->max_content == KF_CONTENT_STILLS;
    g_autoptr(GString) params = g_string_new(nullptr);
    kf_x264_append_stream_params(params, encoder->settings);
    /* Each anchor is encoded at once, and its rate factor is its quantiser. */
    g_string_append(params, ":bframes=0:scenecut=0:sync-lookahead=0:rc-lookahead=0"
                            ":mbtree=0:aq-mode=0:qcomp=1:ipratio=1");
    /* Nothing moves. All frames up to the next anchor share any error. */
    g_string_append(params, ":subme=0:me=dia:merange=4:dct-decimate=0:fast-pskip=0");
    /* The slice count affects the bytes, so it must not depend on the cores. */
    encoder->context->thread_type = FF_THREAD_SLICE;
    encoder->context->thread_count =
        (int)CLAMP(kf_size_get_area(encoder->settings->size) / (1280 * 720), 1, 4);
    return kf_x264_open(encoder, params, err) &&
           kf_check_av_result(encoder->settings->output_path, rewrite_parameter_sets(stream), err);
}

static int set_qp(const kf_encoder *encoder, double qp)
{
    return av_opt_set_double(encoder->context->priv_data, "crf", qp, 0);
}

static GByteArray *move_slice(const void *self, kf_span nal, kf_picture_position position)
{
    const anchor_syntax *syntax = self;
    return kf_h264_move_slice(nal, &syntax->x264_sets, &syntax->sets, position);
}

static GByteArray *write_skip_slice(const void *self, kf_picture_position position,
                                    kf_skip_slice slice)
{
    const anchor_syntax *syntax = self;
    return kf_h264_write_skip_slice(&syntax->sets, position, slice);
}

static bool open_encoder(kf_encoder *encoder, kf_error *err)
{
    static const kf_anchor_codec codec = { .open = open_stream,
                                           .set_qp = set_qp,
                                           .is_slice = kf_h264_is_slice,
                                           .move_slice = move_slice,
                                           .write_skip_slice = write_skip_slice };
    return kf_interpolator_open(encoder, &codec, err);
}

const kf_codec_ops kf_h264_interpolation_ops = { .open = open_encoder,
                                                 .write_frames = kf_interpolator_write,
                                                 .free_private_data = kf_interpolator_free };

#include "encode/h264/x264_zones.h"

#include "encode/h264/gop_plan.h"
#include "encode/h264/h264_encoders.h"

#include <inttypes.h>
#include <math.h>

/* In constant-QP mode x264 clamps quantisers to those of its I- and B-frames, which ratios of 10
 * put RATIO_QP below and above BASE_QP. It applies the same offsets to a zone's quantiser. */
constexpr int BASE_QP = 25;
constexpr int RATIO_QP = 20;
constexpr int SKIP_QP = 69; /* x264's maximum */

static int get_prediction_offset(const kf_reference *frame)
{
    /* x264 rounds intra blocks more finely, but a whole fade derives from its first frame. */
    if (frame->role != KF_ROLE_FADING)
        return frame->is_intra;
    /* A fade-in amplifies each reference frame's errors, and a fade-out attenuates them. */
    return frame->is_intra ? 0 : frame->gain > 1 ? -1 : 1;
}

/* Quantisers here are for 8 bits. */
static int get_reference_qp(const kf_reference *frame, const kf_encoder_settings *settings)
{
    static const int role_qps[] = { [KF_ROLE_HELD] = 17,        [KF_ROLE_FADING] = 20,
                                    [KF_ROLE_CROSSFADING] = 23, [KF_ROLE_PANNING] = 19,
                                    [KF_ROLE_ZOOMING] = 21,     [KF_ROLE_TRANSIENT] = 22 };
    enum { HIGH_DEPTH_OFFSET = -2 }; /* 10 bits are requested to avoid banding */
    if (frame->role == KF_ROLE_COLOR)
        return 0;
    if (frame->role == KF_ROLE_UNCHANGED)
        return SKIP_QP;
    /* Faint frames are cheap, and show blocking most. */
    const int max_qp = (int)lround(fmax(28 + 3 * log2(frame->visibility), 19));
    return MIN(role_qps[frame->role] + get_prediction_offset(frame), max_qp) +
           kf_get_qp_offset(settings) + (settings->format.depth > 8 ? HIGH_DEPTH_OFFSET : 0);
}

static int get_b_frame_qp(const kf_reference *next_reference, const kf_encoder_settings *settings)
{
    /* Sub-pixel motion softens a picture, so a zoom pulses if its reference frames are much finer
     * than its B-frames. */
    const int qp = next_reference->role == KF_ROLE_ZOOMING ? 25 : 27;
    return next_reference->follows_motion ? qp + kf_get_qp_offset(settings) : SKIP_QP;
}

static void append_zone(GString *params, int64_t first, int64_t last, int qp)
{
    g_string_append_printf(params, "%s%" PRId64 ",%" PRId64 ",q=%d", first ? "/" : ":zones=", first,
                           last, qp);
}

void kf_x264_append_zones(GString *params, const kf_encoder_settings *settings, const GArray *plan)
{
    const int depth_offset = 6 * (settings->format.depth - 8);
    const kf_reference *frames = (const void *)plan->data;
    g_string_append_printf(params, ":qp=%d:ipratio=10:pbratio=10", BASE_QP + depth_offset);
    for (const kf_reference *frame = frames; frame < frames + plan->len; frame++) {
        const int64_t index = frame->index - frames->index;
        const int64_t span = index ? frame->index - frame[-1].index : 1;
        if (span > 1)
            append_zone(params, index - span + 1, index - 1,
                        get_b_frame_qp(frame, settings) + depth_offset - RATIO_QP);
        append_zone(params, index, index,
                    get_reference_qp(frame, settings) + depth_offset +
                        (frame->is_intra ? RATIO_QP : 0));
    }
}

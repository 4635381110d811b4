/* Chooses the anchor frames. A span of frames grows for as long as all of them are mixes of its two
 * ends. Only the newest frame's pixels are kept, in case it turns out to be the end. */
#include "encode/interpolation/interpolation.h"

#include "encode/core/laplacian.h"

#include <math.h>

typedef struct interpolator {
    kf_anchor_stream stream;
    int64_t anchor_index; /* of the last anchor */
    int span;             /* the number of frames after it that are not yet in the stream */
    /* Both are indexed by the distance from that anchor. */
    kf_frame_signature signatures[KF_MAX_ANCHOR_DISTANCE + 1];
    float mixes[KF_MAX_ANCHOR_DISTANCE + 1];
    kf_image newest_image;
} interpolator;

void kf_interpolator_free(void *private_data)
{
    interpolator *state = private_data;
    kf_anchor_stream_release(&state->stream);
    for (size_t i = 0; i < G_N_ELEMENTS(state->signatures); i++)
        kf_frame_signature_release(&state->signatures[i]);
    kf_image_release(&state->newest_image);
    g_free(state);
}

bool kf_interpolator_open(kf_encoder *encoder, const kf_anchor_codec *codec, kf_error *err)
{
    interpolator *state = encoder->private_data = g_new0(interpolator, 1);
    state->anchor_index = encoder->frames.first - 1;
    encoder->reorder_depth = 1;
    state->stream = (kf_anchor_stream){ .codec = codec, .encoder = encoder };
    return codec->open(&state->stream, err);
}

static kf_anchor_pair get_anchor_pair(const interpolator *state, int span)
{
    return (kf_anchor_pair){ .first = state->signatures,
                             .last = state->signatures + span,
                             .depth = state->stream.encoder->settings->format.depth,
                             .block_row_count = (int)state->stream.block_row_count };
}

/* H.264 8.4.2.3.1, for picture order counts of twice the distances. */
static float get_implicit_mix(int distance, int span)
{
    const int inverse_span = (16384 + span) / (2 * span);
    return (float)((2 * distance * inverse_span + 32) >> 8) / 64;
}

/* Whether the span can end one frame later. If so, updates state->mixes. */
static bool extend_span(interpolator *state)
{
    const kf_anchor_pair anchors = get_anchor_pair(state, state->span + 1);
    float mixes[KF_MAX_ANCHOR_DISTANCE + 1] = {};
    for (int i = state->span; i > 0; i--) {
        mixes[i] = state->stream.has_explicit_weights
                       ? kf_measure_mix(&anchors, &state->signatures[i])
                       : get_implicit_mix(i, state->span + 1);
        if (!kf_matches_mix(&anchors, &state->signatures[i], mixes[i]))
            return false;
    }
    memcpy(state->mixes, mixes, sizeof mixes);
    return true;
}

/* Makes the newest frame an anchor. */
static int end_span(interpolator *state)
{
    const kf_anchor_pair anchors = get_anchor_pair(state, state->span);
    const bool is_first = state->anchor_index < state->stream.encoder->frames.first;
    const kf_anchor_relation relation =
        is_first ? (kf_anchor_relation){} : kf_relate_anchors(&anchors);
    const int code = kf_anchor_stream_add_anchor(&state->stream, state->anchor_index + state->span,
                                                 &state->newest_image, !relation.is_correlated);
    for (int i = 1; i < state->span; i++) {
        const kf_frame_weights weights =
            state->stream.has_explicit_weights
                ? kf_fit_weights(&anchors, relation, &state->signatures[i], state->mixes[i])
                : (kf_frame_weights){ .slice_count = 1 };
        kf_anchor_stream_add_mix(&state->stream, state->anchor_index + i, &weights);
    }
    FFSWAP(kf_frame_signature, state->signatures[0], state->signatures[state->span]);
    state->anchor_index += state->span;
    state->span = 0;
    return code;
}

/* Rounding is most of an 8-bit gradient's error, and a skipped frame is rounded twice. The second
 * rounding matters less if the anchors' chroma differs by under a level. */
static bool needs_early_anchor(const interpolator *state, int64_t frame_index)
{
    constexpr int MIN_SPAN = 12;
    constexpr double MIN_VISIBILITY_CHANGE = 0.05;
    constexpr double MAX_LAPLACIAN_MEAN = 0.3;
    constexpr double MAX_WEIGHTED_MEAN = 2;
    const kf_encoder_settings *settings = state->stream.encoder->settings;
    if (state->span != MIN_SPAN || settings->format.depth > 8 ||
        settings->quality != KF_QUALITY_NORMAL)
        return false;
    const double visibility = kf_timeline_get_visibility(settings->timeline, frame_index);
    const double change =
        visibility - kf_timeline_get_visibility(settings->timeline, state->anchor_index);
    const kf_laplacian laplacian = kf_measure_laplacian(&state->newest_image);
    return fabs(change) >= MIN_VISIBILITY_CHANGE &&
           laplacian.mean < MAX_LAPLACIAN_MEAN * visibility &&
           laplacian.weighted_mean < MAX_WEIGHTED_MEAN;
}

/* The last frame of a segment is an anchor, so that a covered or held frame shows nothing else. The
 * frames before it are divided into equal spans. */
static bool is_planned_anchor(const interpolator *state, int64_t frame_index)
{
    const kf_encoder *encoder = state->stream.encoder;
    const kf_range segment =
        kf_timeline_get_segment(encoder->settings->timeline, frame_index).frames;
    const int64_t distance = MIN(segment.last, encoder->frames.last) - state->anchor_index;
    const int64_t span_count = (distance + KF_MAX_ANCHOR_DISTANCE - 1) / KF_MAX_ANCHOR_DISTANCE;
    return frame_index == encoder->frames.first || state->span * span_count >= distance;
}

static int add_frame(interpolator *state, kf_image *image, int64_t frame_index, bool is_held)
{
    const int position = state->span + 1;
    kf_compute_frame_signature(image, &state->signatures[position]);
    if (!extend_span(state)) {
        const int code = end_span(state);
        if (code < 0)
            return code;
        FFSWAP(kf_frame_signature, state->signatures[1], state->signatures[position]);
    }
    state->span++;
    FFSWAP(kf_image, state->newest_image, *image);
    return is_held || is_planned_anchor(state, frame_index) ||
                   needs_early_anchor(state, frame_index)
               ? end_span(state)
               : 0;
}

int kf_interpolator_write(kf_encoder *encoder, kf_image *image, kf_range indices)
{
    interpolator *state = encoder->private_data;
    int code = add_frame(state, image, indices.first, indices.last > indices.first);
    for (int64_t index = indices.first + 1; index <= indices.last; index++)
        kf_anchor_stream_add_repeat(&state->stream, state->anchor_index = index);
    return code < 0 ? code
                    : kf_anchor_stream_output(&state->stream, indices.last == encoder->frames.last);
}

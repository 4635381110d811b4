#include "encode/interpolation/weight_fit.h"

#include "util/simd.h"

#include <math.h>

/* In sample levels. In a flat block the frame and the anchors each round by up to 0.5, and a
 * measured mix can be biased by as much again. */
constexpr float BLOCK_TOLERANCE = 2.0625F;

/* Bi-prediction divides by twice the denominator. */
constexpr int LOG2_DENOMINATOR = 6;
constexpr int WEIGHT_SUM = 2 << LOG2_DENOMINATOR;

static int get_block_count(const kf_anchor_pair *anchors)
{
    return anchors->first->plane_starts[KF_YUV_PLANE_COUNT];
}

/* Sums in a fixed number of lanes, so that the result is the same for any vector width. */
KF_SIMD_CLONES static float project(const float *first, const float *last, const float *frame,
                                    int count)
{
    constexpr int LANE_COUNT = 16;
    float products[LANE_COUNT] = {};
    float squares[LANE_COUNT] = {};
    for (int start = 0; start < count; start += LANE_COUNT) {
        const int lane_count = MIN(LANE_COUNT, count - start);
        for (int lane = 0; lane < lane_count; lane++) {
            const float change = last[start + lane] - first[start + lane];
            products[lane] += change * (frame[start + lane] - first[start + lane]);
            squares[lane] += change * change;
        }
    }
    for (int lane = 1; lane < LANE_COUNT; lane++) {
        products[0] += products[lane];
        squares[0] += squares[lane];
    }
    return squares[0] > 0 ? products[0] / squares[0] : 0;
}

float kf_measure_mix(const kf_anchor_pair *anchors, const kf_frame_signature *frame)
{
    const float mix = project(anchors->first->block_means, anchors->last->block_means,
                              frame->block_means, get_block_count(anchors));
    return CLAMP(mix, 0, 1);
}

/* Whether every actual[i] is near weights[0] * first[i] + weights[1] * last[i] + offset. */
KF_SIMD_CLONES static bool are_blocks_near(const float *first, const float *last,
                                           const float *actual, int count, const float weights[2],
                                           float offset)
{
    int outlier_count = 0;
    for (int i = 0; i < count; i++)
        outlier_count += fabsf(weights[0] * first[i] + weights[1] * last[i] + offset - actual[i]) >
                         BLOCK_TOLERANCE;
    return outlier_count == 0;
}

bool kf_matches_mix(const kf_anchor_pair *anchors, const kf_frame_signature *frame, float mix)
{
    return are_blocks_near(anchors->first->block_means, anchors->last->block_means,
                           frame->block_means, get_block_count(anchors), (float[]){ 1 - mix, mix },
                           0);
}

static double compute_mean(const float *values, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum / count;
}

kf_anchor_relation kf_relate_anchors(const kf_anchor_pair *anchors)
{
    constexpr double MIN_SQUARED_CORRELATION = 0.5;
    const float *blocks[2] = { anchors->first->block_means, anchors->last->block_means };
    const int *starts = anchors->first->plane_starts;
    double means[KF_YUV_PLANE_COUNT][2];
    double variances[2] = {};
    double covariance = 0;
    for (int plane = 0; plane < KF_YUV_PLANE_COUNT; plane++) {
        for (int side = 0; side < 2; side++)
            means[plane][side] =
                compute_mean(blocks[side] + starts[plane], starts[plane + 1] - starts[plane]);
        for (int i = starts[plane]; i < starts[plane + 1]; i++) {
            const double first = blocks[0][i] - means[plane][0];
            const double last = blocks[1][i] - means[plane][1];
            variances[0] += first * first;
            variances[1] += last * last;
            covariance += first * last;
        }
    }
    const int strong = variances[1] > variances[0];
    const double slope = variances[strong] > 0 ? covariance / variances[strong] : 0;
    kf_anchor_relation relation = {
        .is_correlated =
            covariance * fabs(covariance) > MIN_SQUARED_CORRELATION * variances[0] * variances[1],
        .is_fade = variances[strong] > 0,
        .contrasts = { strong ? slope : 1, strong ? 1 : slope },
    };
    for (int plane = 0; relation.is_fade && plane < KF_YUV_PLANE_COUNT; plane++) {
        const float *predictor = blocks[strong] + starts[plane];
        relation.is_fade =
            are_blocks_near(predictor, predictor, blocks[!strong] + starts[plane],
                            starts[plane + 1] - starts[plane], (float[]){ (float)slope, 0 },
                            (float)(means[plane][!strong] - slope * means[plane][strong]));
    }
    return relation;
}

/* The samples of one plane of one slice. */
typedef struct fit_region {
    const int16_t *first, *last, *frame;
    int count;
    int offset_scale;  /* the codecs state offsets in 8-bit levels */
    int carried_error; /* the error sum of the slices above */
} fit_region;

typedef struct plane_fit {
    int weights[2], offset;
    int error_sum; /* includes carried_error */
    double cost;
} plane_fit;

/* The error sum of a whole plane beyond which its mean would visibly jump. */
static int get_error_budget(const fit_region *region)
{
    constexpr double MAX_MEAN_ERROR = 0.09; /* in 8-bit levels */
    return (int)(MAX_MEAN_ERROR * KF_SIGNATURE_SAMPLE_COUNT) * region->offset_scale;
}

/* Chooses the offset too. The cost is the squared error, plus a penalty for exceeding the budget.
 */
KF_SIMD_CLONES static plane_fit evaluate_weights(const fit_region *region, int first_weight,
                                                 int last_weight)
{
    const int16_t *first = region->first;
    const int16_t *last = region->last;
    const int16_t *frame = region->frame;
    int sum = 0;
    int square_sum = 0;
    for (int i = 0, count = region->count; i < count; i++) {
        const int weighted_sum = first[i] * (int16_t)first_weight + last[i] * (int16_t)last_weight;
        const int16_t error =
            (int16_t)(((weighted_sum + WEIGHT_SUM / 2) >> (LOG2_DENOMINATOR + 1)) - frame[i]);
        sum += error;
        square_sum += error * error;
    }
    plane_fit best = { .cost = INFINITY };
    const int offset_step = region->count * region->offset_scale;
    const int low_offset = -sum / offset_step - (sum > 0);
    for (int offset = MAX(low_offset, INT8_MIN); offset <= MIN(low_offset + 1, INT8_MAX);
         offset++) {
        const int shift = offset * region->offset_scale;
        const int error_sum = region->carried_error + sum + offset * offset_step;
        const double cost =
            square_sum + shift * (2.0 * sum + shift * region->count) +
            region->offset_scale * MAX(abs(error_sum) - get_error_budget(region), 0);
        if (cost < best.cost)
            best = (plane_fit){ .weights = { first_weight, last_weight },
                                .offset = offset,
                                .error_sum = error_sum,
                                .cost = cost };
    }
    return best;
}

static bool are_weights_valid(int first_weight, int last_weight)
{
    return MIN(first_weight, last_weight) >= 0 && MAX(first_weight, last_weight) <= INT8_MAX &&
           first_weight + last_weight <= WEIGHT_SUM;
}

/* In a fade, weight can move from one anchor to the other, in the ratio of their contrasts, and
 * change only how the prediction rounds. Other changes stay within 1/128, so that they cannot harm
 * a detail that the samples miss. */
static plane_fit fit_plane(const fit_region *region, kf_anchor_relation relation, int last_weight)
{
    const int change_step = relation.is_fade ? 4 : 1;
    const int initial[2] = { WEIGHT_SUM - last_weight, last_weight };
    plane_fit best = evaluate_weights(region, initial[0], initial[1]);
    const int strong = relation.contrasts[1] > relation.contrasts[0];
    const int max_change = relation.is_fade ? WEIGHT_SUM / 2 : 1;
    for (int change = -max_change; change <= max_change; change += change_step) {
        const int compensation =
            relation.is_fade ? (int)lround(change * relation.contrasts[!strong]) : 0;
        for (int step = -1; step <= 1; step++) {
            int weights[2];
            weights[!strong] = initial[!strong] + change;
            weights[strong] = initial[strong] - compensation + step;
            if (!are_weights_valid(weights[0], weights[1]))
                continue;
            const plane_fit fit = evaluate_weights(region, weights[0], weights[1]);
            if (fit.cost < best.cost)
                best = fit;
        }
    }
    return best;
}

static void store_fit(kf_weight_table *slice, int plane, plane_fit fit)
{
    slice->log2_denominators[plane > 0] = LOG2_DENOMINATOR;
    for (int list = 0; list < 2; list++)
        slice->lists[list][plane] = (kf_weight){ .scale = fit.weights[list], .offset = fit.offset };
}

/* A prediction is a function of the anchors' samples, so all equal samples change level in the same
 * frame. Where that would make a plane's mean jump, each slice makes the step in a different frame.
 */
kf_frame_weights kf_fit_weights(const kf_anchor_pair *anchors, kf_anchor_relation relation,
                                const kf_frame_signature *frame, float mix)
{
    const int row_count = anchors->block_row_count;
    const int slice_count = MIN(row_count, KF_MAX_SKIP_SLICES);
    const int last_weight = (int)lroundf(CLAMP(mix * WEIGHT_SUM, 1, WEIGHT_SUM - 1));
    kf_frame_weights result = { .slice_count = 1 };
    for (int plane = 0; plane < KF_YUV_PLANE_COUNT; plane++) {
        const fit_region whole = { .first = anchors->first->samples[plane],
                                   .last = anchors->last->samples[plane],
                                   .frame = frame->samples[plane],
                                   .count = KF_SIGNATURE_SAMPLE_COUNT,
                                   .offset_scale = 1 << (anchors->depth - 8) };
        plane_fit fit = fit_plane(&whole, relation, last_weight);
        const bool needs_slices = abs(fit.error_sum) > get_error_budget(&whole);
        for (int i = 0, start = 0; i < slice_count; i++) {
            const int end = whole.count * (row_count * (i + 1) / slice_count) / row_count;
            const fit_region slice = { .first = whole.first + start,
                                       .last = whole.last + start,
                                       .frame = whole.frame + start,
                                       .count = end - start,
                                       .offset_scale = whole.offset_scale,
                                       .carried_error = i ? fit.error_sum : 0 };
            if (needs_slices)
                fit = fit_plane(&slice, relation, last_weight);
            store_fit(&result.slices[i], plane, fit);
            start = end;
        }
        if (needs_slices)
            result.slice_count = slice_count;
    }
    return result;
}

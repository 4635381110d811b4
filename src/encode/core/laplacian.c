#include "encode/core/laplacian.h"

#include <glib.h>
#include <stdlib.h>

kf_laplacian kf_measure_laplacian(const kf_image *frame)
{
    constexpr int ROW_STEP = 15; /* odd, so that it does not align with JPEG blocks */
    const bool is_high_depth = frame->format.depth > 8;
    const int stride = frame->strides[0] >> is_high_depth;
    int64_t sum = 0;
    int64_t square_sum = 0;
    int64_t count = 0;
    for (int y = 1; y + 1 < frame->size.height; y += ROW_STEP) {
        const uint8_t *row = kf_image_get_row(frame, 0, y);
        for (int x = 1; x + 1 < frame->size.width; x++) {
            const int center = 2 * kf_get_sample(row, x, is_high_depth);
            const int across = kf_get_sample(row, x - 1, is_high_depth) +
                               kf_get_sample(row, x + 1, is_high_depth) - center;
            const int down = kf_get_sample(row, x - stride, is_high_depth) +
                             kf_get_sample(row, x + stride, is_high_depth) - center;
            sum += abs(across) + abs(down);
            square_sum += across * across + down * down;
        }
        count += 2 * (frame->size.width - 2);
    }
    const double level = 1 << (frame->format.depth - 8);
    return (kf_laplacian){ .mean = (double)sum / (double)MAX(count, 1) / level,
                           .weighted_mean = (double)square_sum / (double)MAX(sum, 1) / level };
}

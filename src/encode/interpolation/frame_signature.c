#include "encode/interpolation/frame_signature.h"

#include "util/simd.h"

#include <glib.h>

constexpr int BLOCK_SIDE = 16;

static int count_blocks(int length)
{
    return (length + BLOCK_SIDE - 1) / BLOCK_SIDE;
}

/* Sums each column first, in strips that fit the L1 cache. Edge blocks repeat the last row and
 * column. kf_image_reserve pads rows to 64 samples. */
KF_INLINE static void compute_row_means(const kf_image *frame, int plane, int top, float *means,
                                        bool is_high_depth)
{
    constexpr int STRIP_WIDTH = 2048;
    constexpr int ROW_GROUP = 4;
    const kf_size size = kf_image_get_plane_size(frame, plane);
    for (int left = 0; left < size.width; left += STRIP_WIDTH) {
        const int width = MIN(STRIP_WIDTH, size.width - left);
        const int padded_width = (width + 31) & -32;
        uint16_t column_sums[STRIP_WIDTH] = {};
        for (int y = top; y < top + BLOCK_SIDE; y += ROW_GROUP) {
            const uint8_t *rows[ROW_GROUP];
            for (int i = 0; i < ROW_GROUP; i++)
                rows[i] = kf_image_get_row(frame, plane, MIN(y + i, size.height - 1)) +
                          (left << is_high_depth);
            for (int x = 0; x < padded_width; x++)
                column_sums[x] += (uint16_t)(kf_get_sample(rows[0], x, is_high_depth) +
                                             kf_get_sample(rows[1], x, is_high_depth) +
                                             kf_get_sample(rows[2], x, is_high_depth) +
                                             kf_get_sample(rows[3], x, is_high_depth));
        }
        for (int x = width; x < padded_width; x++)
            column_sums[x] = column_sums[width - 1];
        for (int start = 0; start < width; start += BLOCK_SIDE) {
            int sum = 0;
            for (int x = 0; x < BLOCK_SIDE; x++)
                sum += column_sums[start + x];
            *means++ = (float)sum / (BLOCK_SIDE * BLOCK_SIDE);
        }
    }
}

KF_SIMD_CLONES static void compute_block_means(const kf_image *frame, int plane, float *means)
{
    const kf_size size = kf_image_get_plane_size(frame, plane);
    for (int top = 0; top < size.height; top += BLOCK_SIDE, means += count_blocks(size.width)) {
        if (frame->format.depth > 8)
            compute_row_means(frame, plane, top, means, true);
        else
            compute_row_means(frame, plane, top, means, false);
    }
}

/* Multiples of the golden ratio spread the columns evenly, and align with no periodic pattern. */
static void take_samples(const kf_image *frame, int plane, int16_t *samples)
{
    constexpr uint32_t GOLDEN_RATIO_FRACTION = 0x9e3779b9;
    const kf_size size = kf_image_get_plane_size(frame, plane);
    for (int i = 0; i < KF_SIGNATURE_SAMPLE_COUNT; i++) {
        const int x =
            (int)((uint64_t)((uint32_t)i * GOLDEN_RATIO_FRACTION) * (uint64_t)size.width >> 32);
        const int y = (2 * i + 1) * size.height / (2 * KF_SIGNATURE_SAMPLE_COUNT);
        samples[i] =
            (int16_t)kf_get_sample(kf_image_get_row(frame, plane, y), x, frame->format.depth > 8);
    }
}

void kf_compute_frame_signature(const kf_image *frame, kf_frame_signature *signature)
{
    int *starts = signature->plane_starts;
    if (!signature->block_means) {
        for (int i = 0; i < KF_YUV_PLANE_COUNT; i++) {
            const kf_size size = kf_image_get_plane_size(frame, i);
            starts[i + 1] = starts[i] + count_blocks(size.width) * count_blocks(size.height);
        }
        signature->block_means = g_new(float, (size_t)starts[KF_YUV_PLANE_COUNT]);
    }
    for (int i = 0; i < KF_YUV_PLANE_COUNT; i++) {
        compute_block_means(frame, i, signature->block_means + starts[i]);
        take_samples(frame, i, signature->samples[i]);
    }
}

void kf_frame_signature_release(kf_frame_signature *signature)
{
    g_free(signature->block_means);
}

#include "encode/animation/palette.h"

#include <glib.h>
#include <libimagequant.h>

/* Quantisation time grows with the number of input colours. */
constexpr int MAX_BINS = 4096;
/* A colour covering over 1/N of the pixels, such as a flat area, is preserved exactly. */
constexpr int DOMINANT_COLOR_DIVISOR = 100;
/* Higher speeds posterise the input or barely refine the palette. */
constexpr int QUANTIZER_SPEED = 6;

/* Present if libimagequant was built with OpenMP. */
extern void omp_set_num_threads(int thread_count) __attribute__((weak));

/* Bins the colours with fewer than `dominant_threshold` pixels by their high bits. Returns false if
 * that needs more than MAX_BINS. */
static bool fill_bins(kf_histogram *bins, liq_histogram_entry *means, const kf_histogram *histogram,
                      uint32_t dominant_threshold, int dropped_bits)
{
    const uint32_t color_mask = (uint8_t)(UINT8_MAX << dropped_bits) * UINT32_C(0x010101);
    uint64_t sums[MAX_BINS][KF_RGB] = { 0 };
    for (uint32_t i = 0; i < histogram->count; i++) {
        const kf_color_count entry = histogram->entries[i];
        if (entry.count >= dominant_threshold)
            continue;
        const uint32_t bin = kf_histogram_find_or_add(bins, entry.color & color_mask);
        if (bin == MAX_BINS)
            return false;
        bins->entries[bin].count += entry.count;
        for (int c = 0; c < KF_RGB; c++)
            sums[bin][c] += (uint64_t)entry.count * (uint8_t)(entry.color >> 8 * c);
    }
    for (uint32_t bin = 0; bin < bins->count; bin++) {
        const uint32_t count = bins->entries[bin].count;
        uint8_t mean[KF_RGB];
        for (int c = 0; c < KF_RGB; c++)
            mean[c] = (uint8_t)((sums[bin][c] + count / 2) / count);
        means[bin] = (liq_histogram_entry){ { mean[0], mean[1], mean[2], UINT8_MAX }, count };
    }
    return true;
}

/* Appends the quantised colours to `palette`. */
static bool quantize_colors(kf_palette *palette, kf_palette_options options,
                            const liq_histogram_entry *entries, int count, kf_error *err)
{
    /* OpenMP would make the order of float sums depend on the core count, and all cores are
     * busy. */
    if (omp_set_num_threads)
        omp_set_num_threads(1);
    liq_attr *attributes = liq_attr_create();
    if (!attributes)
        return kf_fail_memory(err);
    liq_set_speed(attributes, QUANTIZER_SPEED);
    liq_set_quality(attributes, 0, 100 - options.quality_loss);
    liq_set_max_colors(attributes, options.max_colors - palette->count);
    liq_histogram *histogram = liq_histogram_create(attributes);
    liq_result *result = nullptr;
    const bool ok = histogram &&
                    liq_histogram_add_colors(histogram, attributes, entries, count, 0) == LIQ_OK &&
                    liq_histogram_quantize(histogram, attributes, &result) == LIQ_OK;
    if (ok) {
        const liq_palette *quantized = liq_get_palette(result);
        memcpy(palette->colors + palette->count, quantized->entries,
               quantized->count * sizeof(liq_color));
        palette->count += (int)quantized->count;
        liq_result_destroy(result);
    }
    if (histogram)
        liq_histogram_destroy(histogram);
    liq_attr_destroy(attributes);
    return ok || kf_fail_memory(err);
}

bool kf_palette_choose(kf_palette *palette, const kf_histogram *histogram,
                       kf_palette_options options, kf_histogram *bins, kf_error *err)
{
    uint32_t pixel_count = 0;
    for (uint32_t i = 0; i < histogram->count; i++)
        pixel_count += histogram->entries[i].count;
    const bool all_fit = histogram->count <= (uint32_t)options.max_colors;
    const uint32_t dominant_threshold = all_fit ? 0 : pixel_count / DOMINANT_COLOR_DIVISOR + 1;
    uint32_t dominant_pixel_count = 0;
    palette->count = 0;
    for (uint32_t i = 0; i < histogram->count; i++) {
        if (histogram->entries[i].count >= dominant_threshold) {
            palette->colors[palette->count++] = histogram->entries[i].color;
            dominant_pixel_count += histogram->entries[i].count;
        }
    }
    if (all_fit)
        return true;

    /* Between flat areas, the other colours are mostly text edges, where loss is less visible. */
    const double flat_share = (double)dominant_pixel_count / pixel_count;
    options.quality_loss += (int)(11 * flat_share * flat_share * options.quality_loss);
    liq_histogram_entry means[MAX_BINS];
    for (int dropped_bits = 0; kf_histogram_reset(bins, MAX_BINS + 1, err); dropped_bits++) {
        if (fill_bins(bins, means, histogram, dominant_threshold, dropped_bits))
            return quantize_colors(palette, options, means, (int)bins->count, err);
    }
    return false;
}

#include "encode/animation/histogram.h"

#include "encode/animation/animation_codec.h"

bool kf_histogram_reset(kf_histogram *histogram, size_t max_colors, kf_error *err)
{
    /* Keeps the load factor at or below 2/3. */
    const int slot_bits = (int)g_bit_storage(max_colors + max_colors / 2);
    const size_t table_size = sizeof(uint32_t) << slot_bits;
    kf_buffer *memory = &histogram->memory;
    if (!kf_buffer_reserve(memory, table_size + max_colors * sizeof(kf_color_count), err))
        return false;
    *histogram = (kf_histogram){ .entries = (void *)(memory->data + table_size),
                                 .slots = memset(memory->data, 0, table_size),
                                 .slot_bits = slot_bits,
                                 .memory = *memory };
    return true;
}

bool kf_fits_palette(const kf_image *image)
{
    constexpr int SLOT_BITS = 11;
    kf_color_count entries[KF_MAX_PALETTE_COLORS + 1];
    uint32_t slots[1 << SLOT_BITS] = { 0 };
    kf_histogram histogram = { .entries = entries, .slots = slots, .slot_bits = SLOT_BITS };
    for (int y = 0; y < image->size.height; y++) {
        const uint32_t *pixels = kf_get_rgba_row(image, y);
        for (int x = 0; x < image->size.width; x = kf_find_run_end(pixels, x, image->size.width)) {
            if (kf_histogram_find_or_add(&histogram, pixels[x]) == KF_MAX_PALETTE_COLORS)
                return false;
        }
    }
    return true;
}

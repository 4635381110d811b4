#include "decode/image/exr.h"

#include "util/byte_reader.h"

constexpr int FLAGS_OFFSET = 4;
constexpr int FIRST_ATTRIBUTE_OFFSET = 8;
constexpr int TILED_FLAG = 0x200;
constexpr int MULTIPART_FLAG = 0x1000;

/* Returns the offset after the terminating null byte. */
static size_t skip_string(GBytes *file, size_t offset)
{
    while (read_le(file, offset++, 1))
        continue;
    return offset;
}

static size_t get_value_offset(GBytes *file, size_t attribute)
{
    return skip_string(file, skip_string(file, attribute)) + 4;
}

/* Returns the value's offset for attribute `name` of the header at `offset`, or 0 if it is absent.
 * A null `name` returns the offset after that header. */
static size_t find_attribute(GBytes *file, size_t offset, const char *name)
{
    while (read_le(file, offset, 1)) {
        const size_t value = get_value_offset(file, offset);
        if (name && matches_bytes(file, offset, name, strlen(name) + 1))
            return value;
        offset = value + read_le(file, value - 4, 4);
    }
    return name ? 0 : offset + 1;
}

static double read_float(GBytes *file, size_t offset)
{
    const uint32_t bits = read_le(file, offset, 4);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The offset table ends where the first chunk starts. An interrupted writer leaves zeros in it. */
static bool is_truncated(GBytes *file)
{
    const size_t size = g_bytes_get_size(file);
    const uint32_t flags = read_le(file, FLAGS_OFFSET, 4);
    size_t entry = find_attribute(file, FIRST_ATTRIBUTE_OFFSET, nullptr);
    size_t coordinates_size = flags & TILED_FLAG ? 16 : 4;
    if (flags & MULTIPART_FLAG) {
        bool is_tiled = find_attribute(file, FIRST_ATTRIBUTE_OFFSET, "tiles");
        for (; read_le(file, entry, 1); entry = find_attribute(file, entry, nullptr))
            is_tiled = find_attribute(file, entry, "tiles");
        entry++;
        coordinates_size = 4 + (is_tiled ? 16 : 4);
    }
    size_t first_chunk = size;
    size_t last_chunk = size;
    for (size_t table = entry; entry < first_chunk; entry += 8) {
        const size_t chunk = read_le(file, entry, 4) | (size_t)read_le(file, entry + 4, 4) << 32;
        if (chunk <= entry || chunk >= size)
            return true;
        first_chunk = MIN(first_chunk, chunk);
        last_chunk = entry == table ? chunk : MAX(last_chunk, chunk);
    }
    return last_chunk + coordinates_size + 4 + read_le(file, last_chunk + coordinates_size, 4) >
           size;
}

static int64_t read_window_length(GBytes *file, size_t min_offset)
{
    return (int64_t)(int32_t)read_le(file, min_offset + 8, 4) -
           (int32_t)read_le(file, min_offset, 4) + 1;
}

/* The attribute lists red, green, blue and white. The decoder applies the sRGB curve. */
static GBytes *read_profile(GBytes *file, size_t offset)
{
    kf_chromaticities chromaticities;
    for (size_t i = 0; i < 8; i++)
        chromaticities.xy[(i / 2 + 1) % 4][i % 2] = read_float(file, offset + 4 * i);
    return kf_profile_from_gamma(0, &chromaticities);
}

bool kf_exr_read_header(GBytes *file, const char *name, kf_picture_header *header, kf_error *err)
{
    const size_t window = find_attribute(file, FIRST_ATTRIBUTE_OFFSET, "displayWindow");
    const size_t aspect = find_attribute(file, FIRST_ATTRIBUTE_OFFSET, "pixelAspectRatio");
    const size_t chromaticities = find_attribute(file, FIRST_ATTRIBUTE_OFFSET, "chromaticities");
    if (!window || is_truncated(file))
        return kf_fail_corrupt_image(err, name, KF_IMAGE_FORMAT_EXR, KF_TRUNCATED_MESSAGE);
    const int64_t width = read_window_length(file, window);
    const int64_t height = read_window_length(file, window + 4);
    if (!kf_check_input_size(name, width, height, err))
        return false;
    header->stored_size = (kf_size){ (int)width, (int)height };
    header->depth = 16;
    header->pixel_aspect = aspect && read_float(file, aspect) > 0 ? read_float(file, aspect) : 0;
    header->color.icc = chromaticities ? read_profile(file, chromaticities) : nullptr;
    return true;
}

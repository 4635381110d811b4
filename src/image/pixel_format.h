/* Pixel formats and colour tags. */
#pragma once

#include <stddef.h>
#include <string.h>

constexpr int KF_RGB = 3;
constexpr int KF_RGBA = 4;
constexpr int KF_MAX_PLANES = 4;
constexpr int KF_FLOAT_DEPTH = 32; /* only while tone mapping */

/* All but KF_INTERLEAVED have one plane per channel, with alpha last. */
typedef enum kf_layout {
    KF_INTERLEAVED,
    KF_PLANAR_RGB,
    KF_YUV444,
    KF_YUV422,
    KF_YUV420,
} kf_layout;

/* ITU-T H.273 code points, also used by libav and zimg. */
constexpr int KF_PRIMARIES_BT709 = 1;
constexpr int KF_TRANSFER_LINEAR = 8;
constexpr int KF_TRANSFER_SRGB = 13;
constexpr int KF_TRANSFER_PQ = 16;
constexpr int KF_TRANSFER_HLG = 18;
constexpr int KF_MATRIX_RGB = 0;
constexpr int KF_MATRIX_BT709 = 1;
constexpr int KF_CHROMA_LEFT = 0;
constexpr int KF_CHROMA_CENTER = 1; /* AVChromaLocation is this plus 1 */

typedef enum kf_sample_range { KF_LIMITED_RANGE, KF_FULL_RANGE } kf_sample_range;

typedef struct kf_color_tags {
    int primaries, transfer, matrix, chroma_location;
    kf_sample_range range;
} kf_color_tags;

typedef struct kf_pixel_format {
    kf_layout layout;
    int channel_count; /* KF_RGB, or KF_RGBA with alpha */
    int depth;         /* bits; 9 to 16 use two bytes, native-endian */
    kf_color_tags tags;
} kf_pixel_format;

/* Interleaved sRGB. */
static inline kf_pixel_format kf_format_rgb(int channels, int depth)
{
    return (kf_pixel_format){ .layout = KF_INTERLEAVED,
                              .channel_count = channels,
                              .depth = depth,
                              .tags = { .primaries = KF_PRIMARIES_BT709,
                                        .transfer = KF_TRANSFER_SRGB,
                                        .matrix = KF_MATRIX_RGB,
                                        .chroma_location = KF_CHROMA_CENTER,
                                        .range = KF_FULL_RANGE } };
}

/* Opaque limited-range BT.709. Keeps the source images' sRGB transfer function, because players
 * disagree on how to display BT.709's. */
static inline kf_pixel_format kf_format_yuv(kf_layout layout, int depth)
{
    return (kf_pixel_format){ .layout = layout,
                              .channel_count = KF_RGB,
                              .depth = depth,
                              .tags = { .primaries = KF_PRIMARIES_BT709,
                                        .transfer = KF_TRANSFER_SRGB,
                                        .matrix = KF_MATRIX_BT709,
                                        .chroma_location = KF_CHROMA_CENTER,
                                        .range = KF_LIMITED_RANGE } };
}

static inline bool kf_format_equal(kf_pixel_format a, kf_pixel_format b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static inline bool kf_format_is_planar(kf_pixel_format format)
{
    return format.layout != KF_INTERLEAVED;
}

static inline bool kf_transfer_is_hdr(int transfer)
{
    return transfer == KF_TRANSFER_PQ || transfer == KF_TRANSFER_HLG;
}

static inline bool kf_format_is_hdr(kf_pixel_format format)
{
    return kf_transfer_is_hdr(format.tags.transfer);
}

static inline int kf_format_get_plane_count(kf_pixel_format format)
{
    return kf_format_is_planar(format) ? format.channel_count : 1;
}

static inline size_t kf_format_get_sample_size(kf_pixel_format format)
{
    return format.depth == KF_FLOAT_DEPTH ? sizeof(float) : format.depth > 8 ? 2 : 1;
}

/* Returns the format of the blend inputs for output `format`: 16-bit for any high bit depth. */
static inline kf_pixel_format kf_format_get_blend_input(kf_pixel_format format)
{
    format.depth = format.depth > 8 ? 16 : 8;
    return format;
}

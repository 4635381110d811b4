/* An image file's header, in any format. */
#pragma once

#include "format/image/image_format.h"
#include "image/color_profile.h"
#include "image/light_levels.h"

typedef struct kf_picture_header {
    kf_image_format image_format;
    kf_size stored_size;
    kf_size exact_aspect; /* zero, unless stored_size is rounded, as an SVG's may be */
    int depth;            /* 8, or 16 for depths above 8 */
    bool is_animated;
    bool has_web_fonts; /* in an SVG */
    /* Display tags. */
    int orientation;     /* EXIF orientation, 1 to 8 */
    double pixel_aspect; /* stored pixel width / height; 0 if unspecified */
    kf_color_space color;
    kf_light_levels light_levels;
} kf_picture_header;

static inline void kf_picture_header_release(kf_picture_header *header)
{
    g_clear_pointer(&header->color.icc, g_bytes_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_picture_header, kf_picture_header_release)

/* Both densities are in pixels per unit of length. Returns 0 unless both are positive. */
static inline double kf_density_to_pixel_aspect(double x_density, double y_density)
{
    return x_density > 0 && y_density > 0 ? y_density / x_density : 0;
}

/* EXIF orientations 5 to 8 swap width and height. */
static inline kf_size kf_size_apply_orientation(kf_size size, int orientation)
{
    return orientation >= 5 ? (kf_size){ size.height, size.width } : size;
}

/* Release *header even after a failure. `name` is used in error messages. */
[[nodiscard]] bool kf_picture_read_header(GBytes *file, const char *name, kf_picture_header *header,
                                          kf_error *err);

/* The size after orientation, with the lower-density axis stretched to give square pixels. */
kf_size kf_picture_get_display_size(const kf_picture_header *header);

/* True if identical samples would be displayed identically under both headers. */
bool kf_picture_display_tags_equal(const kf_picture_header *a, const kf_picture_header *b);

/* Converts ICC, CICP and gamma descriptions of a colour space to one representation. */
#pragma once

#include "image/image.h"

#include <glib.h>

/* ITU-T H.273 code points, as in PNG's cICP and HEIF's nclx. */
typedef struct kf_cicp {
    int primaries, transfer;
} kf_cicp;

constexpr int KF_CICP_UNSPECIFIED = 2;

/* An ICC profile (owned), HDR code points, or sRGB if all zero. */
typedef struct kf_color_space {
    GBytes *icc;
    kf_cicp hdr;
} kf_color_space;

static inline bool kf_color_space_is_hdr(const kf_color_space *color)
{
    return color->hdr.transfer != 0;
}

bool kf_color_spaces_equal(const kf_color_space *a, const kf_color_space *b);

/* x and y of white, red, green and blue. */
typedef struct kf_chromaticities {
    double xy[4][2];
} kf_chromaticities;

/* Fails for unsupported code points. */
[[nodiscard]] bool kf_color_space_from_cicp(kf_cicp cicp, const char *name, kf_color_space *color,
                                            kf_error *err);

/* `exponent` is the display gamma, such as 1.8. A 0 or nullptr argument selects the sRGB value.
 * Returns nullptr if the result is sRGB. */
GBytes *kf_profile_from_gamma(double exponent, const kf_chromaticities *chromaticities);

typedef enum kf_color_model { KF_MODEL_GREY, KF_MODEL_RGB, KF_MODEL_CMYK } kf_color_model;

/* Discards the profile if it is equivalent to sRGB or, as browsers do, if it is invalid or does not
 * match `model`. Converts a grey profile to RGB with the same curve, and replaces a profile that
 * has an HDR cicp tag with color->hdr. */
void kf_color_space_resolve(kf_color_space *color, kf_color_model model);

bool kf_profile_is_cmyk(GBytes *icc);

/* Converts RGB or RGBA from profile `icc` (nullptr for sRGB) to 16 bits with BT.2020 primaries and
 * the sRGB curve. `dst` must have the size and channel count of `src`. */
[[nodiscard]] bool kf_profile_convert_to_wide_gamut(GBytes *icc, const kf_image *src,
                                                    const kf_image *dst, kf_error *err);

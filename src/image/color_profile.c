#include "image/color_profile.h"

#include <lcms2.h>
#include <math.h>
#include <stdlib.h>

#define D65 { 0.3127, 0.3290 }

static const struct {
    int code;
    kf_chromaticities chromaticities;
} known_primaries[] = {
    { 1, { { D65, { 0.640, 0.330 }, { 0.300, 0.600 }, { 0.150, 0.060 } } } }, /* sRGB */
    { 4, { { { 0.310, 0.316 }, { 0.670, 0.330 }, { 0.210, 0.710 }, { 0.140, 0.080 } } } },
    { 5, { { D65, { 0.640, 0.330 }, { 0.290, 0.600 }, { 0.150, 0.060 } } } }, /* PAL */
    { 6, { { D65, { 0.630, 0.340 }, { 0.310, 0.595 }, { 0.155, 0.070 } } } }, /* NTSC */
    { 7, { { D65, { 0.630, 0.340 }, { 0.310, 0.595 }, { 0.155, 0.070 } } } },
    { 9, { { D65, { 0.708, 0.292 }, { 0.170, 0.797 }, { 0.131, 0.046 } } } }, /* BT.2020 */
    { 11, { { { 0.314, 0.351 }, { 0.680, 0.320 }, { 0.265, 0.690 }, { 0.150, 0.060 } } } },
    { 12, { { D65, { 0.680, 0.320 }, { 0.265, 0.690 }, { 0.150, 0.060 } } } }, /* Display P3 */
};

/* Exponent 0 means the sRGB curve, which browsers also use for video transfer functions. */
static const struct {
    int code;
    double exponent;
} known_transfers[] = { { 1, 0 }, { 2, 0 }, { 4, 2.2 }, { 5, 2.8 }, { 6, 0 },
                        { 7, 0 }, { 8, 1 }, { 13, 0 },  { 14, 0 },  { 15, 0 } };

constexpr int CICP_BT2020 = 9;

static bool has_srgb_primaries(const kf_chromaticities *chromaticities)
{
    for (int i = 0; i < 8; i++) {
        if (fabs(chromaticities->xy[i / 2][i % 2] -
                 known_primaries[0].chromaticities.xy[i / 2][i % 2]) > 0.001)
            return false;
    }
    return true;
}

static GBytes *create_rgb_profile(cmsToneCurve *curve, const kf_chromaticities *chromaticities)
{
    const double (*xy)[2] = chromaticities->xy;
    const cmsCIExyY white = { xy[0][0], xy[0][1], 1 };
    const cmsCIExyYTRIPLE primaries = { { xy[1][0], xy[1][1], 1 },
                                        { xy[2][0], xy[2][1], 1 },
                                        { xy[3][0], xy[3][1], 1 } };
    cmsHPROFILE profile =
        curve ? cmsCreateRGBProfile(&white, &primaries, (cmsToneCurve *[]){ curve, curve, curve })
              : nullptr;
    if (!profile)
        return nullptr;
    cmsUInt32Number size = 0;
    cmsSaveProfileToMem(profile, nullptr, &size);
    void *data = g_malloc0(size);
    cmsSaveProfileToMem(profile, data, &size);
    cmsCloseProfile(profile);
    return g_bytes_new_take(data, size);
}

GBytes *kf_profile_from_gamma(double exponent, const kf_chromaticities *chromaticities)
{
    constexpr int POWER_CURVE = 1;
    constexpr int SRGB_CURVE = 4;
    static const double srgb[] = { 2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045 };
    if (!chromaticities)
        chromaticities = &known_primaries[0].chromaticities;
    if (exponent <= 0 && has_srgb_primaries(chromaticities))
        return nullptr;
    cmsToneCurve *curve = exponent > 0
                              ? cmsBuildParametricToneCurve(nullptr, POWER_CURVE, &exponent)
                              : cmsBuildParametricToneCurve(nullptr, SRGB_CURVE, srgb);
    GBytes *icc = create_rgb_profile(curve, chromaticities);
    cmsFreeToneCurve(curve);
    return icc;
}

static const kf_chromaticities *find_primaries(int code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_primaries); i++) {
        if (known_primaries[i].code == code)
            return &known_primaries[i].chromaticities;
    }
    return nullptr;
}

static kf_cicp normalize_hdr_cicp(kf_cicp cicp)
{
    return (kf_cicp){ .primaries = find_primaries(cicp.primaries) ? cicp.primaries : CICP_BT2020,
                      .transfer = cicp.transfer };
}

bool kf_color_space_from_cicp(kf_cicp cicp, const char *name, kf_color_space *color, kf_error *err)
{
    if (kf_transfer_is_hdr(cicp.transfer)) {
        color->hdr = normalize_hdr_cicp(cicp);
        return true;
    }
    const kf_chromaticities *chromaticities = find_primaries(cicp.primaries);
    for (size_t i = 0; i < G_N_ELEMENTS(known_transfers); i++) {
        if (known_transfers[i].code == cicp.transfer &&
            (chromaticities || cicp.primaries == KF_CICP_UNSPECIFIED)) {
            color->icc = kf_profile_from_gamma(known_transfers[i].exponent, chromaticities);
            return true;
        }
    }
    return kf_fail(
        err, KF_ERR_INPUT,
        "%s: unsupported colour space (CICP primaries %d, transfer %d); export it as sRGB", name,
        cicp.primaries, cicp.transfer);
}

/* Returns the largest change that conversion to sRGB makes to a grid of colours, or -1 on error. */
static int measure_srgb_deviation(cmsHPROFILE profile)
{
    constexpr int GRID_STEPS = 6;
    constexpr int GREY_COUNT = 256;
    constexpr int COLOR_COUNT = GREY_COUNT + GRID_STEPS * GRID_STEPS * GRID_STEPS;
    guint8 before[COLOR_COUNT][3];
    guint8 after[COLOR_COUNT][3];
    for (int i = 0; i < COLOR_COUNT; i++) {
        for (int c = 0, rest = i - GREY_COUNT; c < 3; c++, rest /= GRID_STEPS)
            before[i][c] =
                (guint8)(i < GREY_COUNT ? i : rest % GRID_STEPS * 255 / (GRID_STEPS - 1));
    }
    cmsHPROFILE srgb = cmsCreate_sRGBProfile();

    cmsHTRANSFORM transform = cmsCreateTransform(profile, TYPE_RGB_8, srgb, TYPE_RGB_8,
                                                 INTENT_PERCEPTUAL, cmsFLAGS_NOOPTIMIZE);
    cmsCloseProfile(srgb);
    if (!transform)
        return -1;

    cmsDoTransform(transform, before, after, COLOR_COUNT);
    cmsDeleteTransform(transform);
    int max_deviation = 0;
    for (int i = 0; i < COLOR_COUNT * 3; i++) {
        const int deviation = abs(before[i / 3][i % 3] - after[i / 3][i % 3]);
        max_deviation = MAX(max_deviation, deviation);
    }
    return max_deviation;
}

static cmsHPROFILE open_profile(GBytes *icc)
{
    return icc ? cmsOpenProfileFromMem(g_bytes_get_data(icc, nullptr),
                                       (cmsUInt32Number)g_bytes_get_size(icc))
               : nullptr;
}

/* lcms converts grey through a 33-point table, which is inaccurate in the shadows. */
static void convert_grey_profile_to_rgb(GBytes **icc)
{
    cmsHPROFILE profile = open_profile(*icc);
    if (!profile)
        return;
    g_clear_pointer(icc, g_bytes_unref);
    if (cmsGetColorSpace(profile) == cmsSigGrayData && cmsGetPCS(profile) == cmsSigXYZData)
        *icc = create_rgb_profile(cmsReadTag(profile, cmsSigGrayTRCTag),
                                  &known_primaries[0].chromaticities);
    cmsCloseProfile(profile);
}

void kf_color_space_resolve(kf_color_space *color, kf_color_model model)
{
    /* sRGB profile variants differ by up to this many levels, due to rounding. */
    constexpr int SRGB_TOLERANCE = 2;
    if (model == KF_MODEL_GREY)
        convert_grey_profile_to_rgb(&color->icc);
    cmsHPROFILE profile = open_profile(color->icc);
    bool keep = false;
    if (profile) {
        const cmsVideoSignalType *cicp = cmsReadTag(profile, cmsSigcicpTag);
        const cmsColorSpaceSignature space = cmsGetColorSpace(profile);
        if (cicp && kf_transfer_is_hdr(cicp->TransferCharacteristics))
            color->hdr = normalize_hdr_cicp((kf_cicp){ .primaries = cicp->ColourPrimaries,
                                                       .transfer = cicp->TransferCharacteristics });
        else if (model == KF_MODEL_CMYK)
            keep = space == cmsSigCmykData;
        else
            keep = space == cmsSigRgbData && measure_srgb_deviation(profile) > SRGB_TOLERANCE;
        cmsCloseProfile(profile);
    }
    if (!keep)
        g_clear_pointer(&color->icc, g_bytes_unref);
}

/* Skips the ICC header, which contains the creation time. */
static bool profiles_equal(GBytes *a, GBytes *b)
{
    constexpr int HEADER_SIZE = 128;
    if (!a || !b)
        return a == b;
    const size_t size = g_bytes_get_size(a);
    return size == g_bytes_get_size(b) && size > HEADER_SIZE &&
           memcmp((const char *)g_bytes_get_data(a, nullptr) + HEADER_SIZE,
                  (const char *)g_bytes_get_data(b, nullptr) + HEADER_SIZE,
                  size - HEADER_SIZE) == 0;
}

bool kf_color_spaces_equal(const kf_color_space *a, const kf_color_space *b)
{
    return a->hdr.primaries == b->hdr.primaries && a->hdr.transfer == b->hdr.transfer &&
           profiles_equal(a->icc, b->icc);
}

bool kf_profile_is_cmyk(GBytes *icc)
{
    cmsHPROFILE profile = open_profile(icc);
    const bool is_cmyk = profile && cmsGetColorSpace(profile) == cmsSigCmykData;
    cmsCloseProfile(profile);
    return is_cmyk;
}

static cmsUInt32Number get_lcms_format(kf_pixel_format format)
{
    if (format.channel_count == KF_RGBA)
        return format.depth > 8 ? TYPE_RGBA_16 : TYPE_RGBA_8;
    return format.depth > 8 ? TYPE_RGB_16 : TYPE_RGB_8;
}

bool kf_profile_convert_to_wide_gamut(GBytes *icc, const kf_image *src, const kf_image *dst,
                                      kf_error *err)
{
    g_autoptr(GBytes) wide_gamut_icc = kf_profile_from_gamma(0, find_primaries(CICP_BT2020));
    cmsHPROFILE source = icc ? open_profile(icc) : cmsCreate_sRGBProfile();
    cmsHPROFILE target = open_profile(wide_gamut_icc);
    cmsHTRANSFORM transform = cmsCreateTransform(source, get_lcms_format(src->format), target,
                                                 get_lcms_format(dst->format), INTENT_PERCEPTUAL,
                                                 cmsFLAGS_COPY_ALPHA | cmsFLAGS_NOOPTIMIZE);
    cmsCloseProfile(source);
    cmsCloseProfile(target);
    if (!transform)
        return kf_fail_memory(err);
    cmsDoTransform(transform, src->planes[0], dst->planes[0],
                   (cmsUInt32Number)kf_size_get_area(src->size));
    cmsDeleteTransform(transform);
    return true;
}

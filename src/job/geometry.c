#include "job/geometry.h"

#include "util/limits.h"

#include <glib.h>

static int scale_dimension(int dimension, int numerator, int denominator)
{
    const int64_t scaled = kf_divide_rounded((kf_int128)dimension * numerator, denominator);
    return (int)CLAMP(scaled, 1, INT_MAX);
}

kf_size kf_fit_size(kf_size picture, kf_size frame, kf_fit fit)
{
    if (fit == KF_FIT_STRETCH || fit == KF_FIT_NONE)
        return fit == KF_FIT_NONE ? picture : frame;
    const bool is_wider =
        (int64_t)picture.width * frame.height > (int64_t)frame.width * picture.height;
    if (is_wider == (fit == KF_FIT_CONTAIN))
        return (kf_size){ frame.width,
                          scale_dimension(picture.height, frame.width, picture.width) };
    return (kf_size){ scale_dimension(picture.width, frame.height, picture.height), frame.height };
}

kf_size kf_size_limit_to_bounds(kf_size size, kf_size bounds)
{
    const kf_size oriented_bounds =
        size.width >= size.height ? bounds : (kf_size){ bounds.height, bounds.width };
    if (size.width <= oriented_bounds.width && size.height <= oriented_bounds.height)
        return size;
    return kf_fit_size(size, oriented_bounds, KF_FIT_CONTAIN);
}

kf_size kf_size_complete_from_aspect(kf_size size, kf_size reference)
{
    return (kf_size){
        size.width ? size.width : scale_dimension(reference.width, size.height, reference.height),
        size.height ? size.height : scale_dimension(reference.height, size.width, reference.width)
    };
}

bool kf_check_frame_size(kf_size size, const char *source, kf_status status, kf_error *err)
{
    const bool exceeds_max_dimension =
        size.width > KF_MAX_DIMENSION || size.height > KF_MAX_DIMENSION;
    if (!exceeds_max_dimension && kf_size_get_area(size) <= KF_MAX_FRAME_PIXELS)
        return true;
    return kf_fail(err, status, "%s: %dx%d exceeds %s; give a smaller --size", source, size.width,
                   size.height,
                   exceeds_max_dimension ? "16384 pixels a side" : "2^27 pixels for a frame");
}

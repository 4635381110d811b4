#include "timeline/ramp.h"

#include "libkfade/ease.h"

/* Uses integers, because floating point can round an exact half level down. */
int kf_ramp_get_level(kf_ramp ramp, int64_t frame_index)
{
    const bool is_single_frame = ramp.frames.first == ramp.frames.last;
    const kf_int128 step = is_single_frame ? 1 : frame_index - ramp.frames.first;
    const kf_int128 step_count = is_single_frame ? 1 : ramp.frames.last - ramp.frames.first;
    const kf_cubic cubic = kf_get_ease_cubic(ramp.ease);
    const kf_int128 denominator = step_count * step_count * step_count;
    const kf_int128 eased = step * (cubic.p1 * step_count * step_count +
                                    step * (cubic.p2 * step_count + step * cubic.p3));
    const kf_int128 weight = ramp.is_decreasing ? denominator - eased : eased;
    return (int)kf_divide_rounded(ramp.full_level * weight * ramp.opacity, denominator * KF_ONE);
}

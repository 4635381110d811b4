/* Option value types and parsers. Each parser consumes the whole string or returns false. */
#pragma once

#include "util/size.h"

#include <stdint.h>

/* Fixed point in units of 1e-9, so that 0.1 is exact. */
typedef int64_t kf_decimal;
constexpr kf_decimal KF_ONE = 1'000'000'000;

/* Holds any product of a time, a frame rate and a blend level. */
__extension__ typedef __int128 kf_int128;

/* Returns numerator / denominator, rounded half up. */
static inline int64_t kf_divide_rounded(kf_int128 numerator, kf_int128 denominator)
{
    return (int64_t)((2 * numerator + denominator) / (2 * denominator));
}

static inline double kf_decimal_to_double(kf_decimal decimal)
{
    return (double)decimal / (double)KF_ONE;
}

/* An unspecified value. */
constexpr int KF_UNSET = -1;

typedef struct kf_decimal_list {
    kf_decimal *values;
    int count;
} kf_decimal_list;

/* Frames per second, as a reduced fraction. */
typedef struct kf_rate {
    int num, den;
} kf_rate;

/* Divides `rate` by the smallest integer that makes it at most `max_fps`; 0 means no limit. */
kf_rate kf_rate_decimate(kf_rate rate, int max_fps);

/* Rounds half up. */
static inline int64_t kf_seconds_to_frames(kf_int128 seconds, kf_rate rate)
{
    return kf_divide_rounded(seconds * rate.num, (kf_int128)KF_ONE * rate.den);
}

static inline kf_decimal kf_frames_to_seconds(int64_t frame_count, kf_rate rate)
{
    return kf_divide_rounded((kf_int128)frame_count * rate.den * KF_ONE, rate.num);
}

/* An inclusive range of frame indices. */
typedef struct kf_range {
    int64_t first, last;
} kf_range;

/* Placeholder for the index of the last frame, until the frame count is known. */
constexpr int KF_LAST_FRAME = -1;

static inline int64_t kf_range_get_count(kf_range range)
{
    return range.last - range.first + 1;
}

/* Parses an unsigned integer up to `max_value`. */
bool kf_parse_unsigned(const char *text, int64_t max_value, int64_t *count);
/* Parses 5, 0.25 or .5: non-negative, below 1e9, rounded to nine decimal places. */
bool kf_parse_decimal(const char *text, kf_decimal *decimal);
/* Parses 90, 1.5, 90s, 500ms, 1:30 or 1:02:03.5, below 1e9 seconds. */
bool kf_parse_time(const char *text, kf_decimal *seconds);
/* Parses 30, 12.5 or 30000/1001, from 0.001 to KF_MAX_FPS. 23.976, 29.97 and 59.94 mean the exact
 * NTSC rates. */
bool kf_parse_rate(const char *text, kf_rate *rate);
/* Parses WxH or a name such as 1080p. Does not check the frame size limits. */
bool kf_parse_size(const char *text, kf_size *size);
/* Also accepts Wx and xH, which set the other dimension to 0. */
bool kf_parse_partial_size(const char *text, kf_size *size);
/* Parses N, A-B, A-last or last. */
bool kf_parse_range(const char *text, kf_range *range);

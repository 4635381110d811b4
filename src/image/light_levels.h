/* The static HDR10 metadata of an image or a clip. */
#pragma once

/* In nits. Each is 0 if it is unknown. */
typedef struct kf_light_levels {
    double max_content;       /* MaxCLL */
    double max_frame_average; /* MaxFALL */
    double mastering_peak;
} kf_light_levels;

/* The unit of luminance in PNG's cLLI and mDCV, and in the mdcv box. */
constexpr double KF_LUMINANCE_UNITS_PER_NIT = 10000;
/* In mDCV and mdcv, the peak follows the chromaticities. */
constexpr int KF_MASTERING_PEAK_OFFSET = 16;

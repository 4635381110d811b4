#include "format/h264/level.h"

/* A row of Table A-1. Frame sizes are in macroblocks, and bit counts in thousands. */
typedef struct level_limits {
    int idc;
    int max_mbps, max_fs, max_dpb_mbs, max_br, max_cpb, min_cr;
} level_limits;

static const level_limits levels[] = {
    { 10, 1485, 99, 396, 64, 175, 2 },
    { 11, 3000, 396, 900, 192, 500, 2 },
    { 12, 6000, 396, 2376, 384, 1000, 2 },
    { 13, 11880, 396, 2376, 768, 2000, 2 },
    { 20, 11880, 396, 2376, 2000, 2000, 2 },
    { 21, 19800, 792, 4752, 4000, 4000, 2 },
    { 22, 20250, 1620, 8100, 4000, 4000, 2 },
    { 30, 40500, 1620, 8100, 10000, 10000, 2 },
    { 31, 108000, 3600, 18000, 14000, 14000, 4 },
    { 32, 216000, 5120, 20480, 20000, 20000, 4 },
    { 40, 245760, 8192, 32768, 20000, 25000, 4 },
    { 41, 245760, 8192, 32768, 50000, 62500, 2 },
    { 42, 522240, 8704, 34816, 50000, 62500, 2 },
    { 50, 589824, 22080, 110400, 135000, 135000, 2 },
    { 51, 983040, 36864, 184320, 240000, 240000, 2 },
    { 52, 2073600, 36864, 184320, 240000, 240000, 2 },
    { 60, 4177920, 139264, 696320, 240000, 240000, 2 },
    { 61, 8355840, 139264, 696320, 480000, 480000, 2 },
    { 62, 16711680, 139264, 696320, 800000, 800000, 2 },
};

/* Annex A also limits every size to 172 fps. That is ignored, because phones record and play 240
 * fps at level 5.1, and would refuse level 6. */
static bool allows_frames(const level_limits *limits, kf_size macroblocks, double fps)
{
    constexpr int MAX_REFERENCES = 4;
    constexpr double RATE_TOLERANCE = 1e-9;
    const double area = (double)kf_size_get_area(macroblocks);
    const double side = MAX(macroblocks.width, macroblocks.height);
    return area <= limits->max_fs && side * side <= 8 * limits->max_fs &&
           area * MAX_REFERENCES <= limits->max_dpb_mbs &&
           area * fps * (1 - RATE_TOLERANCE) <= limits->max_mbps;
}

/* Checks MinCR, and that the coded picture buffer never underflows at the maximum bit rate. */
static bool allows_packets(const level_limits *limits, kf_size macroblocks, kf_pixel_format format,
                           double fps, const GArray *packet_sizes)
{
    constexpr int RAW_MACROBLOCK_SIZE = 384;
    const bool is_420 = format.layout == KF_YUV420;
    const bool is_high_profile = is_420 && format.depth == 8;
    const double cpb_factor = is_high_profile ? 1250 : is_420 ? 3000 : 4000; /* Table A-2 */
    const double capacity = limits->max_cpb * cpb_factor / 8;
    const double inflow = limits->max_br * cpb_factor / 8 / fps;
    const double max_fps = limits->idc < KF_H264_FIRST_RARE_LEVEL ? 172 : 300;
    double fullness = capacity;
    for (guint i = 0; i < packet_sizes->len; i++) {
        const int size = g_array_index(packet_sizes, int, i);
        const double macroblock_count =
            i ? limits->max_mbps / fps
              : MAX((double)kf_size_get_area(macroblocks), limits->max_mbps / max_fps);
        if (size > fullness ||
            (is_high_profile && size > RAW_MACROBLOCK_SIZE * macroblock_count / limits->min_cr))
            return false;
        fullness = MIN(fullness - size + inflow, capacity);
    }
    return true;
}

int kf_h264_find_level(kf_size size, kf_pixel_format format, double fps, const GArray *packet_sizes)
{
    const kf_size macroblocks = { .width = (size.width + 15) / 16,
                                  .height = (size.height + 15) / 16 };
    for (const level_limits *limits = levels; limits < levels + G_N_ELEMENTS(levels); limits++) {
        if (allows_frames(limits, macroblocks, fps) &&
            (!packet_sizes || allows_packets(limits, macroblocks, format, fps, packet_sizes)))
            return limits->idc;
    }
    return 0;
}

#include "decode/media/filter.h"

#include "decode/media/filter_module.h"
#include "util/module.h"

#include <glib.h>

enum { HDR, LINEAR, MAPPED };

constexpr double DEFAULT_PEAK_NITS = 1000;
constexpr double MAX_PQ_NITS = 10000;

static bool load_module(kf_filter *filter, kf_error *err)
{
    if (!filter->module)
        filter->module = kf_module_load("filter", err);
    return filter->module;
}

void kf_filter_release(kf_filter *filter)
{
    if (filter->graph)
        filter->module->destroy(filter->graph);
    filter->graph = nullptr;
    for (int i = 0; i < KF_TONE_MAP_STAGE_COUNT; i++) {
        kf_converter_release(&filter->converters[i]);
        kf_image_release(&filter->stages[i]);
    }
}

bool kf_deinterlace(kf_filter *filter, kf_field_frames fields, kf_image *dst, kf_error *err)
{
    enum { MIN_SIDE = 8 }; /* bwdif needs this many rows for subsampled chroma */
    const kf_image *src = fields.current;
    if (src->size.width < MIN_SIDE || src->size.height < MIN_SIDE)
        return kf_image_copy(dst, src, err);
    return load_module(filter, err) && kf_image_reserve(dst, src->size, src->format, err) &&
           filter->module->deinterlace(&filter->graph, fields, dst, err);
}

/* HLG is relative to the display, so its levels do not depend on the master's. */
static double choose_peak_nits(kf_pixel_format format, kf_light_levels levels)
{
    const bool has_valid_content_peak = levels.max_content > 0 &&
                                        levels.max_content <= MAX_PQ_NITS &&
                                        levels.max_content >= levels.max_frame_average;
    const double peak = has_valid_content_peak ? levels.max_content : levels.mastering_peak;
    return format.tags.transfer == KF_TRANSFER_PQ && peak > DEFAULT_PEAK_NITS && peak <= MAX_PQ_NITS
               ? peak
               : DEFAULT_PEAK_NITS;
}

static bool tone_map_strip(kf_filter *filter, int top, double peak_nits, const kf_image *dst,
                           kf_error *err)
{
    const kf_image *stages = filter->stages;
    const kf_image source = kf_image_get_view(&stages[HDR], 0, top, stages[LINEAR].size);
    const kf_image target = kf_image_get_view(dst, 0, top, stages[LINEAR].size);
    return kf_convert(&filter->converters[LINEAR], &source, nullptr, &stages[LINEAR], err) &&
           filter->module->tone_map(&filter->graph, &stages[LINEAR], peak_nits, &stages[MAPPED],
                                    err) &&
           kf_convert(&filter->converters[MAPPED], &stages[MAPPED], nullptr, &target, err);
}

bool kf_tone_map(kf_filter *filter, const kf_image *src, kf_light_levels levels,
                 const kf_image *dst, kf_error *err)
{
    enum { STRIP_ROWS = 8 }; /* keeps the float strips in cache */
    const kf_size strip = { dst->size.width, MIN(dst->size.height, STRIP_ROWS) };
    kf_pixel_format hdr = kf_format_rgb(src->format.channel_count, 16);
    kf_pixel_format linear = kf_format_rgb(src->format.channel_count, KF_FLOAT_DEPTH);
    hdr.layout = linear.layout = KF_PLANAR_RGB;
    hdr.tags.primaries = src->format.tags.primaries;
    hdr.tags.transfer = src->format.tags.transfer;
    linear.tags.transfer = KF_TRANSFER_LINEAR;
    const double peak_nits = choose_peak_nits(src->format, levels);
    kf_image *stages = filter->stages;
    bool ok = load_module(filter, err) && kf_image_reserve(&stages[HDR], dst->size, hdr, err) &&
              kf_image_reserve(&stages[LINEAR], strip, linear, err) &&
              kf_image_reserve(&stages[MAPPED], strip, linear, err) &&
              kf_convert(&filter->converters[HDR], src, nullptr, &stages[HDR], err);
    /* The last strip overlaps the previous one, so that all have the same size. */
    for (int top = 0; ok && top < dst->size.height; top += strip.height)
        ok = tone_map_strip(filter, MIN(top, dst->size.height - strip.height), peak_nits, dst, err);
    return ok;
}

bool kf_tone_map_once(const kf_image *src, kf_light_levels levels, const kf_image *dst,
                      kf_error *err)
{
    kf_filter filter = { 0 };
    const bool ok = kf_tone_map(&filter, src, levels, dst, err);
    kf_filter_release(&filter);
    return ok;
}

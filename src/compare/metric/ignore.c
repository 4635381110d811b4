#include "compare/metric/ignore.h"

#include "decode/image/picture.h"
#include "util/file.h"
#include "util/limits.h"
#include "util/path.h"
#include "util/values.h"

#include <unistd.h>

static bool parse_region(const char *text, kf_pixel_box *box)
{
    g_auto(GStrv) parts = g_strsplit(text, "+", -1);
    kf_size size;
    int64_t x = 0;
    int64_t y = 0;
    if (g_strv_length(parts) != 3 || !kf_parse_size(parts[0], &size) ||
        !kf_parse_unsigned(parts[1], KF_MAX_INPUT_PIXELS, &x) ||
        !kf_parse_unsigned(parts[2], KF_MAX_INPUT_PIXELS, &y))
        return false;
    *box = (kf_pixel_box){ (int)x, (int)y, size.width, size.height };
    return true;
}

static bool is_white(kf_pixel pixel)
{
    const kf_pixel white = { { UINT16_MAX, UINT16_MAX, UINT16_MAX, UINT16_MAX } };
    return kf_get_pixel_delta(pixel, white) <= UINT16_MAX / 2;
}

static void add_white_runs(const kf_image *mask, GArray *boxes)
{
    for (int y = 0; y < mask->size.height; y++) {
        for (int x = 0; x < mask->size.width; x++) {
            const int first = x;
            while (x < mask->size.width && is_white(kf_get_pixel(mask, x, y)))
                x++;
            if (x > first)
                g_array_append_vals(boxes, &(kf_pixel_box){ first, y, x - first, 1 }, 1);
        }
    }
}

static bool read_mask(const char *path, GArray *boxes, kf_error *err)
{
    if (!kf_has_extension(path, KF_PICTURE_EXTENSIONS) && access(path, F_OK) != 0)
        return kf_fail(
            err, KF_ERR_USAGE,
            "--ignore: '%s' is not valid; give WxH+X+Y, such as 80x20+10+5, or a mask image", path);
    g_autoptr(GBytes) file = kf_file_read(path, err);
    kf_image mask = { 0 };
    const bool ok = file && kf_picture_decode(file, path, KF_DECODE_SRGB, 8, &mask, err);
    if (ok)
        add_white_runs(&mask, boxes);
    kf_image_release(&mask);
    return ok;
}

GArray *kf_ignore_read(const char *const *values, GPtrArray *masks, kf_error *err)
{
    g_autoptr(GArray) boxes = g_array_new(FALSE, FALSE, sizeof(kf_pixel_box));
    for (; values && *values; values++) {
        kf_pixel_box box;
        if (parse_region(*values, &box))
            g_array_append_val(boxes, box);
        else if (read_mask(*values, boxes, err))
            g_ptr_array_add(masks, g_strdup(*values));
        else
            return nullptr;
    }
    return g_steal_pointer(&boxes);
}

bool kf_ignore_build_map(const GArray *boxes, kf_size size, kf_exclusion_map *map, kf_error *err)
{
    if (!kf_buffer_reserve(&map->pixels, kf_size_get_area(size), err))
        return false;
    memset(map->pixels.data, KF_COMPARED, kf_size_get_area(size));
    map->size = size;
    map->ignored = 0;
    for (guint i = 0; i < boxes->len; i++) {
        const kf_pixel_box box = g_array_index(boxes, kf_pixel_box, i);
        const int width = MIN(box.width, size.width - box.x);
        const int height = MIN(box.height, size.height - box.y);
        for (int row = 0; width > 0 && row < height; row++) {
            uint8_t *pixels = kf_get_exclusion(map, box.x, box.y + row);
            for (int x = 0; x < width; x++)
                map->ignored += pixels[x] == KF_COMPARED;
            memset(pixels, KF_IGNORED, (size_t)width);
        }
    }
    return true;
}

static bool is_pixel_covered(const GArray *boxes, int x, int y)
{
    for (guint i = 0; i < boxes->len; i++) {
        const kf_pixel_box box = g_array_index(boxes, kf_pixel_box, i);
        if (x >= box.x && x - box.x < box.width && y >= box.y && y - box.y < box.height)
            return true;
    }
    return false;
}

bool kf_ignore_check_coverage(const GArray *boxes, kf_size size, const char *name,
                              kf_exclusion_map *map, kf_error *err)
{
    /* Testing two corners first avoids painting the map for almost every frame. */
    if (!is_pixel_covered(boxes, 0, 0) || !is_pixel_covered(boxes, size.width - 1, size.height - 1))
        return true;
    return kf_ignore_build_map(boxes, size, map, err) &&
           (map->ignored < (int64_t)kf_size_get_area(size) ||
            kf_fail(err, KF_ERR_USAGE,
                    "--ignore: covers all %dx%d pixels of %s; ignore a smaller region", size.width,
                    size.height, name));
}

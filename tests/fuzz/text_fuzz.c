/* Fuzzes the parsers of short values and of the text files that kfade writes. */
#include "fuzz.h"

#include "compare/input/report_files.h"
#include "compare/metric/ignore.h"
#include "format/hash/hash_file.h"
#include "fs/target.h"
#include "job/color.h"
#include "run/build_stamp.h"
#include "source/text_template.h"
#include "util/file.h"
#include "util/limits.h"
#include "util/values.h"

#include <math.h>
#include <unistd.h>

static void check_values(const char *text)
{
    kf_decimal decimal = 0;
    if (kf_parse_decimal(text, &decimal))
        g_assert(fabs(kf_decimal_to_double(decimal) - g_ascii_strtod(text, nullptr)) < 1e-6);
    if (kf_parse_time(text, &decimal))
        g_assert(decimal >= 0 && decimal <= KF_ONE * KF_ONE);
    kf_rate rate;
    if (kf_parse_rate(text, &rate))
        g_assert(rate.num > 0 && rate.den > 0 && rate.num <= (int64_t)KF_MAX_FPS * rate.den);
    kf_color color;
    if (kf_parse_color(text, &color))
        g_assert(color.rgba[3] == 255 || g_ascii_strcasecmp(text, "transparent") == 0);
    kf_size frame;
    if (kf_parse_size(text, &frame))
        g_assert(frame.width > 0 && frame.height > 0);
    if (kf_parse_partial_size(text, &frame))
        g_assert(MIN(frame.width, frame.height) >= 0 && MAX(frame.width, frame.height) > 0);
    kf_range range;
    if (kf_parse_range(text, &range))
        g_assert(range.last == KF_LAST_FRAME || (range.first >= 0 && range.first <= range.last));
}

static void check_pattern(const char *text)
{
    kf_pattern pattern;
    const int64_t index = (int64_t)strlen(text);
    int64_t number = 0;
    int64_t matched = 0;
    if (kf_pattern_parse(text, &pattern)) {
        g_autofree char *name = kf_pattern_format(&pattern, index);
        g_assert(kf_pattern_match(&pattern, name, &matched) && matched == index);
        kf_pattern_release(&pattern);
    }
    if (kf_pattern_infer(text, &pattern, &number)) {
        g_assert(kf_pattern_match(&pattern, text, &matched) && matched == number);
        kf_pattern_release(&pattern);
    }
}

static void check_template(const char *template)
{
    g_autofree char *title = kf_expand_title(template);
    g_autofree char *text = kf_expand_text(template, "absent.png");
    g_assert(g_utf8_validate(title, -1, nullptr) && g_utf8_validate(text, -1, nullptr));
}

static void check_build_stamp(const char *text)
{
    kf_build_stamp stamp;
    if (kf_build_stamp_parse_frames(text, &stamp))
        g_assert(stamp.frames.first >= 0 && stamp.frames.first <= stamp.frames.last &&
                 stamp.frames.last <= KF_MAX_FRAMES);
}

static void check_hash_file(GBytes *text)
{
    kf_hash_file file;
    kf_error err;
    if (!kf_hash_file_parse(text, "x.hash", &file, &err))
        return;
    const kf_frame_hash *frames = (const void *)file.frames->data;
    g_assert(file.size.width > 0 && file.size.height > 0);
    for (guint i = 1; i < file.frames->len; i++)
        g_assert(frames[i].index > frames[i - 1].index);
    g_array_unref(file.frames);
}

static void check_target(const char *text)
{
    kf_target target = kf_target_parse(text, (kf_batch_names){ "50%d", "." });
    if (kf_target_is_sequence(&target)) {
        g_autofree char *name = kf_target_get_frame_name(&target, 7);
        g_assert(strchr(name, '7'));
    }
    kf_target_release(&target);
}

static void check_ignored_region(const char *text)
{
    /* Any other text would be opened as a mask image. */
    if (!strchr(text, '+') || strchr(text, '/'))
        return;
    g_autoptr(GPtrArray) masks = g_ptr_array_new_with_free_func(g_free);
    kf_error err;
    g_autoptr(GArray) boxes = kf_ignore_read((const char *[]){ text, nullptr }, masks, &err);
    const kf_pixel_box *box = boxes ? (const void *)boxes->data : nullptr;
    g_assert(!box || (box->x >= 0 && box->y >= 0 && box->width > 0 && box->height > 0));
}

/* The listed files may be deleted, so none may be outside the report's directory. */
static void check_report_page(GBytes *text)
{
    g_autofree char *directory = g_dir_make_tmp(nullptr, nullptr);
    g_assert(directory);
    g_autofree char *path = g_build_filename(directory, KF_REPORT_PAGE, nullptr);
    g_assert(kf_file_write(path, g_bytes_get_data(text, nullptr), g_bytes_get_size(text)) == 0);
    g_autoptr(GHashTable) names = kf_list_report_files(directory);
    unlink(path);
    rmdir(directory);
    g_autofree const char **name_list =
        (const char **)g_hash_table_get_keys_as_array(names, nullptr);
    for (const char **name = name_list; *name; name++)
        g_assert(**name != '/' && !strstr(*name, ".."));
}

/* The first byte selects the parser. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    g_autoptr(GBytes) file = g_bytes_new(data + 1, size - 1);
    g_autofree char *text = g_strndup((const char *)data + 1, size - 1);
    switch (data[0]) {
    case 'b':
        check_build_stamp(text);
        break;
    case 'h':
        check_hash_file(file);
        break;
    case 'i':
        check_ignored_region(text);
        break;
    case 'o':
        check_target(text);
        break;
    case 'p':
        check_pattern(text);
        break;
    case 'r':
        check_report_page(file);
        break;
    case 't':
        check_template(text);
        break;
    default:
        check_values(text);
    }
    return 0;
}

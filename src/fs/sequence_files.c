#include "fs/sequence_files.h"

#include "format/png/chunks.h"

#include <libdeflate.h>
#include <string.h>
#include <sys/stat.h>

#define KEYWORD "Sequence"

GPtrArray *kf_sequence_list_existing(const kf_target *target, kf_range range)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    /* A pattern's directory may hold thousands of unrelated files, so avoid listing it. */
    if (target->kind != KF_TARGET_DIRECTORY && range.last != INT64_MAX) {
        for (int64_t index = range.first; index <= range.last; index++) {
            g_autofree char *path = kf_target_get_frame_path(target, index);
            if (lstat(path, &(struct stat){}) == 0)
                g_ptr_array_add(names, kf_target_get_frame_name(target, index));
        }
        return names;
    }
    const kf_range numbers = kf_target_get_numbers(target, range);
    g_autoptr(GDir) entries = g_dir_open(target->directory, 0, nullptr);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        int64_t number = 0;
        if (kf_pattern_match(&target->pattern, name, &number) && number >= numbers.first &&
            number <= numbers.last)
            g_ptr_array_add(names, g_strdup(name));
    }
    return names;
}

/* Returns the frame number with its adjacent digits, such as "11%d", or nullptr if it has none. */
static char *format_sequence_label(const kf_pattern *pattern)
{
    const char *prefix_digits = pattern->prefix + strlen(pattern->prefix);
    while (prefix_digits > pattern->prefix && g_ascii_isdigit(prefix_digits[-1]))
        prefix_digits--;
    const int suffix_digit_count = (int)strspn(pattern->suffix, KF_DIGITS);
    return *prefix_digits || suffix_digit_count
               ? g_strdup_printf("%s%%d%.*s", prefix_digits, suffix_digit_count, pattern->suffix)
               : nullptr;
}

static bool is_own_frame(const kf_target *target, int64_t index)
{
    g_autofree char *path = kf_target_get_frame_path(target, index);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || kf_png_lacks_software_tag(path))
        return false;
    g_autofree char *label = format_sequence_label(&target->pattern);
    return kf_png_has_text(path, KEYWORD, label) == (label != nullptr);
}

GPtrArray *kf_sequence_list_stale(const kf_target *target, int64_t last_index)
{
    if (target->kind == KF_TARGET_DIRECTORY)
        return kf_sequence_list_existing(target, (kf_range){ last_index + 1, INT64_MAX });
    /* shot2024.png belongs to shot%d.png only if all frames between `last_index` and it exist. */
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (int64_t index = last_index; is_own_frame(target, index); index++) {
        if (index > last_index)
            g_ptr_array_add(names, kf_target_get_frame_name(target, index));
    }
    return names;
}

static void append_be32(GByteArray *bytes, size_t value)
{
    const guint32 big_endian = GUINT32_TO_BE((guint32)value);
    g_byte_array_append(bytes, (const guint8 *)&big_endian, sizeof big_endian);
}

GBytes *kf_sequence_make_text_chunk(const kf_target *target)
{
    static const guint8 type_and_keyword[] = "tEXt" KEYWORD;
    g_autofree char *label =
        kf_target_is_sequence(target) ? format_sequence_label(&target->pattern) : nullptr;
    if (!label)
        return nullptr;
    GByteArray *chunk = g_byte_array_new();
    append_be32(chunk, sizeof KEYWORD + strlen(label));
    g_byte_array_append(chunk, type_and_keyword, sizeof type_and_keyword);
    g_byte_array_append(chunk, (const guint8 *)label, (guint)strlen(label));
    append_be32(chunk,
                libdeflate_crc32(0, chunk->data + sizeof(guint32), chunk->len - sizeof(guint32)));
    return g_byte_array_free_to_bytes(chunk);
}

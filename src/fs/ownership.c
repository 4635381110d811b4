#include "fs/ownership.h"

#include "format/png/chunks.h"
#include "util/file.h"

#include <string.h>

static bool matches_range(const char *pattern, const char *start, const char *end)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, nullptr);
    return g_regex_match_full(regex, start, end - start, 0, 0, nullptr, nullptr);
}

/* Videos from kfade 1.1 and earlier have the marker in their comment tag. When a user edits one,
 * FFmpeg copies the tag but adds its own "Lavf" version tag. kfade muxes in bitexact mode, which
 * writes no version. */
static bool has_marker(const char *start, const char *end)
{
    static const char field_pattern[] = "(\\xa9cmt.{4}data.{8}"   /* MP4 */
                                        "|\\xa9cmt\\0\\x0c.."     /* MOV */
                                        "|COMMENT\\x44\\x87\\x8c" /* Matroska */
                                        "|!\\xfe\\x0c"            /* GIF */
                                        "|xmp:CreatorTool='"      /* WebP */
                                        ")" KF_PNG_SOFTWARE;
    constexpr ptrdiff_t context_size = 512;
    constexpr size_t marker_length = sizeof KF_PNG_SOFTWARE - 1;
    for (const char *match = start;
         (match = memmem(match, (size_t)(end - match), KF_PNG_SOFTWARE, marker_length));
         match += marker_length) {
        const char *context = match - MIN(match - start, context_size);
        if (matches_range(field_pattern, context, match + marker_length))
            return !matches_range("Lavf[0-9]", context, match + MIN(end - match, context_size));
    }
    return false;
}

/* Another muxer would copy the tag, but name itself in MuxingApp. */
static bool has_matroska_marker(const char *start, const char *end)
{
    static const char tag[] = "MUXING_SOFTWARE\x44\x87\x8c" KF_PNG_SOFTWARE;
    return matches_range("^\\x1a\\x45\\xdf\\xa3.*?\\x4d\\x80\\x84Lavf", start, end) &&
           memmem(start, (size_t)(end - start), tag, sizeof tag - 1);
}

bool kf_is_own_output(const char *path)
{
    constexpr size_t head_size = 16 << 20;
    constexpr size_t tail_size = 1 << 16;
    static const char hash_magic[] = "kfade-hash ";
    static const char last_box[] = "free" KF_PNG_SOFTWARE; /* of MP4 and MOV */
    constexpr size_t box_size = sizeof last_box - 1;
    kf_error ignored_error;
    g_autoptr(GBytes) file = kf_file_read(path, &ignored_error);
    size_t size = 0;
    const char *data = file ? g_bytes_get_data(file, &size) : nullptr;
    if (size < sizeof hash_magic)
        return false;
    if (kf_png_has_signature(file))
        return !kf_png_lacks_software_tag(path);
    return memcmp(data, hash_magic, sizeof hash_magic - 1) == 0 ||
           (size >= box_size && memcmp(data + size - box_size, last_box, box_size) == 0) ||
           has_matroska_marker(data, data + MIN(size, head_size)) ||
           has_marker(data + size - MIN(size, tail_size), data + size) ||
           has_marker(data, data + MIN(size, head_size));
}

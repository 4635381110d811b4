#include "format/hash/hash_file.h"

#include "util/limits.h"
#include "util/line_reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

#define MAGIC "kfade-hash"

static bool needs_16_bits(const kf_image *image)
{
    const uint8_t *bytes = image->planes[0];
    for (size_t i = 0, count = kf_image_get_data_size(image); i < count; i += 2) {
        if (bytes[i] != bytes[i + 1])
            return true;
    }
    return false;
}

static XXH128_hash_t hash_high_bytes(const kf_image *image)
{
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        abort();
    XXH3_128bits_reset(state);
    uint8_t block[4096];
    for (size_t offset = 0, total = kf_image_get_data_size(image) / 2; offset < total;
         offset += sizeof block) {
        const size_t count = MIN(total - offset, sizeof block);
        for (size_t i = 0; i < count; i++)
            block[i] = image->planes[0][2 * (offset + i)];
        XXH3_128bits_update(state, block, count);
    }
    const XXH128_hash_t hash = XXH3_128bits_digest(state);
    XXH3_freeState(state);
    return hash;
}

kf_hash kf_hash_pixels(const kf_image *image)
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical,
                             image->format.depth > 8 && !needs_16_bits(image)
                                 ? hash_high_bytes(image)
                                 : XXH3_128bits(image->planes[0], kf_image_get_data_size(image)));
    kf_hash hash;
    memcpy(hash.bytes, canonical.digest, sizeof hash.bytes);
    return hash;
}

char *kf_hash_file_format(const kf_hash_file *file)
{
    GString *text = g_string_new(file->depth > 8 ? MAGIC " 2\n" : MAGIC " 1\n");
    g_string_append_printf(text, "size %dx%d\n", file->size.width, file->size.height);
    if (file->depth > 8)
        g_string_append(text, "depth 16\n");
    if (file->rate.num)
        g_string_append_printf(text, "rate %d/%d\n", file->rate.num, file->rate.den);
    g_string_append_printf(text, "frames %u\n", file->frames->len);
    for (guint i = 0; i < file->frames->len; i++) {
        const kf_frame_hash *frame = &g_array_index(file->frames, kf_frame_hash, i);
        guint64 halves[2];
        memcpy(halves, &frame->hash, sizeof halves);
        g_string_append_printf(text, "%" PRId64 " %016" PRIx64 "%016" PRIx64 "\n", frame->index,
                               GUINT64_FROM_BE(halves[0]), GUINT64_FROM_BE(halves[1]));
    }
    return g_string_free(text, false);
}

static bool parse_frame(const char *index_text, const char *hex, GArray *frames)
{
    kf_frame_hash frame;
    const size_t length = 2 * sizeof frame.hash;
    if (strlen(hex) != length || strspn(hex, "0123456789abcdefABCDEF") != length ||
        !kf_parse_unsigned(index_text, INT_MAX, &frame.index) || frames->len == KF_MAX_FRAMES ||
        (frames->len && frame.index <= g_array_index(frames, kf_frame_hash, frames->len - 1).index))
        return false;
    for (size_t i = 0; i < sizeof frame.hash; i++)
        frame.hash.bytes[i] =
            (uint8_t)(g_ascii_xdigit_value(hex[2 * i]) * 16 + g_ascii_xdigit_value(hex[2 * i + 1]));
    g_array_append_val(frames, frame);
    return true;
}

/* Terminates the first word of `line`, and returns the remainder. */
static const char *split_value(char *line)
{
    char *separator = line + strcspn(line, " \t");
    const char *value = separator + strspn(separator, " \t");
    *separator = '\0';
    return value;
}

static bool parse_body(kf_line_reader *lines, const char *name, bool is_16_bit, kf_hash_file *file,
                       kf_error *err)
{
    int64_t count = -1;
    for (;;) {
        g_autofree char *key = kf_line_reader_next(lines);
        if (!key)
            break;
        const char *value = split_value(key);
        if (is_16_bit && strcmp(key, "depth") == 0 && strcmp(value, "16") == 0) {
            file->depth = 16;
            continue;
        }
        const bool ok = strcmp(key, "size") == 0   ? kf_parse_size(value, &file->size)
                        : strcmp(key, "rate") == 0 ? kf_parse_rate(value, &file->rate)
                        : strcmp(key, "frames") == 0
                            ? kf_parse_unsigned(value, KF_MAX_FRAMES, &count)
                            : parse_frame(key, value, file->frames);
        if (!ok)
            return kf_fail(err, KF_ERR_INPUT,
                           "%s:%d: is not a size, a rate, a count or the next frame's hash; "
                           "restore the file, or delete it and run with --update",
                           name, lines->line_number);
    }
    if (!file->size.width || count != file->frames->len || is_16_bit != (file->depth > 8))
        return kf_fail(
            err, KF_ERR_INPUT,
            "%s: has lost or gained lines; restore it, or delete it and run with --update", name);
    return true;
}

bool kf_hash_file_parse(GBytes *text, const char *name, kf_hash_file *file, kf_error *err)
{
    kf_line_reader lines;
    if (!kf_line_reader_open(&lines, text, name, err))
        return false;
    g_autofree char *magic = kf_line_reader_next(&lines);
    const char *version = magic ? split_value(magic) : "";
    if (g_strcmp0(magic, MAGIC) != 0)
        return kf_fail(
            err, KF_ERR_INPUT,
            "%s: does not start with '" MAGIC "'; make one with kfade-render --out x.hash", name);
    const bool is_16_bit = strcmp(version, "2") == 0;
    if (!is_16_bit && strcmp(version, "1") != 0)
        return kf_fail(err, KF_ERR_INPUT,
                       "%s: has format version '%s', and this kfade reads 1 and 2; upgrade kfade",
                       name, version);
    *file =
        (kf_hash_file){ .depth = 8, .frames = g_array_new(FALSE, FALSE, sizeof(kf_frame_hash)) };
    if (parse_body(&lines, name, is_16_bit, file, err))
        return true;
    g_clear_pointer(&file->frames, g_array_unref);
    return false;
}

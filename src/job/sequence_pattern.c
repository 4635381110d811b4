#include "job/sequence_pattern.h"

#include "util/limits.h"
#include "util/values.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

constexpr int MAX_DIGITS = 18;

static bool parse_number(const char *digits, size_t length, int64_t *number)
{
    g_autofree char *text = g_strndup(digits, length);
    return length <= MAX_DIGITS && kf_parse_unsigned(text, INT64_MAX, number);
}

kf_pattern kf_pattern_create_default(void)
{
    return (
        kf_pattern){ .prefix = g_strdup("frame_"), .suffix = g_strdup(".png"), .min_digits = 6 };
}

bool kf_pattern_parse(const char *name, kf_pattern *pattern)
{
    for (size_t position = strlen(name); position-- > 0;) {
        if (name[position] != '%')
            continue;
        const char *width = name + position + 1;
        const size_t length = strspn(width, KF_DIGITS);
        int64_t digits = 1;
        if (width[length] != 'd')
            continue;
        if (length == 0 ? g_ascii_isalpha(width[1])
                        : *width != '0' || !parse_number(width, length, &digits))
            continue;
        if (digits > MAX_DIGITS)
            continue;
        *pattern = (kf_pattern){ .prefix = g_strndup(name, position),
                                 .suffix = g_strdup(width + length + 1),
                                 .min_digits = (int)digits };
        return true;
    }
    return false;
}

bool kf_pattern_infer(const char *name, kf_pattern *pattern, int64_t *number)
{
    size_t end = strlen(name);
    while (end > 0 && !g_ascii_isdigit(name[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && g_ascii_isdigit(name[start - 1]))
        start--;
    if (!parse_number(name + start, end - start, number))
        return false;
    *pattern = (kf_pattern){ .prefix = g_strndup(name, start),
                             .suffix = g_strdup(name + end),
                             .min_digits = (int)(end - start) };
    return true;
}

void kf_pattern_release(kf_pattern *pattern)
{
    g_free(pattern->prefix);
    g_free(pattern->suffix);
    *pattern = (kf_pattern){ 0 };
}

char *kf_pattern_format(const kf_pattern *pattern, int64_t number)
{
    return g_strdup_printf("%s%0*" PRId64 "%s", pattern->prefix, pattern->min_digits, number,
                           pattern->suffix);
}

bool kf_pattern_match(const kf_pattern *pattern, const char *name, int64_t *number)
{
    const size_t prefix_length = strlen(pattern->prefix);
    const size_t literal_length = prefix_length + strlen(pattern->suffix);
    const size_t length = strlen(name);
    if (length <= literal_length || !g_str_has_prefix(name, pattern->prefix) ||
        !parse_number(name + prefix_length, length - literal_length, number))
        return false;
    g_autofree char *formatted = kf_pattern_format(pattern, *number);
    return strcmp(formatted, name) == 0;
}

bool kf_pattern_equal(const kf_pattern *a, const kf_pattern *b)
{
    return a->min_digits == b->min_digits && strcmp(a->prefix, b->prefix) == 0 &&
           strcmp(a->suffix, b->suffix) == 0;
}

/* The names that a pattern generates for numbers with `digit_count` digits. */
typedef struct name_template {
    const kf_pattern *pattern;
    int start, digit_count; /* position of the number in the name */
} name_template;

typedef struct byte_range {
    int low, high;
} byte_range;

constexpr int FRAME_DIGITS = 6;
static_assert(KF_MAX_FRAMES == 1000000, "FRAME_DIGITS must hold the last frame's number");

static byte_range get_possible_bytes(name_template template, int position)
{
    const int suffix_index = position - template.start - template.digit_count;
    if (position < template.start || suffix_index >= 0) {
        const unsigned char literal =
            (unsigned char)(suffix_index < 0 ? template.pattern->prefix[position]
                                             : template.pattern->suffix[suffix_index]);
        return (byte_range){ literal, literal };
    }
    const bool is_unpadded =
        position == template.start && template.digit_count > template.pattern->min_digits;
    return (byte_range){ is_unpadded ? '1' : '0', -suffix_index > FRAME_DIGITS ? '0' : '9' };
}

static bool templates_overlap(name_template a, name_template b, int length)
{
    for (int position = length; position-- > 0;) {
        const byte_range first = get_possible_bytes(a, position);
        const byte_range second = get_possible_bytes(b, position);
        if (MAX(first.low, second.low) > MIN(first.high, second.high))
            return false;
    }
    return true;
}

bool kf_patterns_overlap(const kf_pattern *a, const kf_pattern *b)
{
    name_template first = { .pattern = a,
                            .start = (int)strlen(a->prefix),
                            .digit_count = a->min_digits };
    name_template second = { .pattern = b, .start = (int)strlen(b->prefix) };
    for (; first.digit_count <= MAX(a->min_digits, FRAME_DIGITS); first.digit_count++) {
        const int length = first.start + first.digit_count + (int)strlen(a->suffix);
        second.digit_count = length - second.start - (int)strlen(b->suffix);
        if (second.digit_count >= b->min_digits && templates_overlap(first, second, length))
            return true;
    }
    return false;
}

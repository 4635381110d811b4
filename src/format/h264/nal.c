#include "format/h264/nal.h"

#include "format/h264/bits.h"

#include <string.h>

static const uint8_t start_code[] = { 0, 0, 1 }, escape_code[] = { 0, 0, 3 };

/* Returns data.size if `code` is absent. */
static size_t find_code(kf_span data, const uint8_t code[static 3])
{
    const uint8_t *match = data.size ? memmem(data.data, data.size, code, 3) : nullptr;
    return match ? (size_t)(match - data.data) : data.size;
}

bool kf_nal_append_owned(GByteArray *packet, GByteArray *nal)
{
    g_autoptr(GByteArray) owned = nal;
    if (owned)
        kf_nal_append(packet, KF_NAL_ANNEX_B, kf_span_from_array(owned));
    return owned;
}

bool kf_nal_has_start_code(kf_span data)
{
    data.size = MIN(data.size, sizeof start_code + 1);
    return find_code(data, start_code) < data.size && data.data[0] == 0;
}

kf_span kf_nal_trim_padding(kf_span nal)
{
    while (nal.size && !nal.data[nal.size - 1])
        nal.size--;
    return nal;
}

static bool read_annex_b(kf_span *rest, kf_span *nal)
{
    const size_t offset = find_code(*rest, start_code) + sizeof start_code;
    if (offset > rest->size)
        return false;
    kf_span_take(rest, offset);
    *nal = kf_nal_trim_padding(kf_span_take(rest, find_code(*rest, start_code)));
    return true;
}

static bool read_length_prefixed(kf_nal_reader *reader, kf_span *nal)
{
    if (reader->has_error || reader->rest.size <= reader->length_size)
        return false;
    kf_bit_reader prefix = { .source = kf_span_take(&reader->rest, reader->length_size) };
    const size_t size = kf_read_bits(&prefix, 8 * reader->length_size);
    reader->has_error = size > reader->rest.size;
    *nal = kf_span_take(&reader->rest, reader->has_error ? 0 : size);
    return !reader->has_error;
}

bool kf_nal_read(kf_nal_reader *reader, kf_span *nal)
{
    while (reader->length_size == KF_NAL_ANNEX_B ? read_annex_b(&reader->rest, nal)
                                                 : read_length_prefixed(reader, nal)) {
        if (nal->size)
            return true;
    }
    return false;
}

void kf_nal_append(GByteArray *packet, unsigned length_size, kf_span nal)
{
    kf_bit_writer writer = { .bytes = packet };
    if (length_size == KF_NAL_ANNEX_B)
        kf_write_bits(&writer, 32, 1);
    else
        kf_write_bits(&writer, 8 * length_size, (uint32_t)nal.size);
    g_byte_array_append(packet, nal.data, (guint)nal.size);
}

GByteArray *kf_nal_unescape(kf_span nal)
{
    GByteArray *rbsp = g_byte_array_sized_new((guint)nal.size);
    for (size_t offset; (offset = find_code(nal, escape_code)) < nal.size;)
        g_byte_array_append(rbsp, kf_span_take(&nal, offset + 3).data, (guint)offset + 2);
    return g_byte_array_append(rbsp, nal.data, (guint)nal.size);
}

GByteArray *kf_nal_escape(kf_span rbsp)
{
    GByteArray *nal = g_byte_array_set_size(g_byte_array_new(), (guint)(rbsp.size * 3 / 2 + 1));
    guint size = 0;
    unsigned zero_count = 0;
    for (size_t i = 0; i < rbsp.size; i++) {
        if (zero_count == 2 && rbsp.data[i] <= 3) {
            nal->data[size++] = 3;
            zero_count = 0;
        }
        nal->data[size++] = rbsp.data[i];
        zero_count = rbsp.data[i] ? 0 : zero_count + 1;
    }
    if (zero_count == 2) /* cabac_zero_word */
        nal->data[size++] = 3;
    return g_byte_array_set_size(nal, size);
}

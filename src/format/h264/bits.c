#include "format/h264/bits.h"

uint32_t kf_read_bits(kf_bit_reader *reader, unsigned bit_count)
{
    reader->has_error |= bit_count > reader->source.size * 8 - reader->position;
    uint32_t value = 0;
    for (; !reader->has_error && bit_count; bit_count--, reader->position++) {
        const unsigned byte = reader->source.data[reader->position / 8];
        value = value << 1 | (byte >> (7 - reader->position % 8) & 1);
    }
    return value;
}

uint32_t kf_read_ue(kf_bit_reader *reader)
{
    unsigned zero_count = 0;
    while (!reader->has_error && !kf_read_bits(reader, 1))
        reader->has_error |= ++zero_count == 32;
    const uint32_t suffix = kf_read_bits(reader, zero_count);
    return reader->has_error ? 0 : (1U << zero_count) - 1 + suffix;
}

int32_t kf_read_se(kf_bit_reader *reader)
{
    const uint32_t code = kf_read_ue(reader);
    return code % 2 ? (int32_t)(code / 2 + 1) : -(int32_t)(code / 2);
}

void kf_write_bits(kf_bit_writer *writer, unsigned bit_count, uint32_t value)
{
    while (bit_count) {
        if (!writer->free_bit_count) {
            g_byte_array_append(writer->bytes, &(uint8_t){}, 1);
            writer->free_bit_count = 8;
        }
        const unsigned step = MIN(bit_count, writer->free_bit_count);
        bit_count -= step;
        writer->free_bit_count -= step;
        writer->bytes->data[writer->bytes->len - 1] |=
            (uint8_t)((value >> bit_count & ((1U << step) - 1)) << writer->free_bit_count);
    }
}

void kf_write_ue(kf_bit_writer *writer, uint32_t value)
{
    const unsigned bit_count = g_bit_storage(value + 1);
    kf_write_bits(writer, bit_count - 1, 0);
    kf_write_bits(writer, bit_count, value + 1);
}

void kf_write_se(kf_bit_writer *writer, int32_t value)
{
    kf_write_ue(writer, value > 0 ? 2 * (uint32_t)value - 1 : 2 * (uint32_t)-value);
}

void kf_write_trailing_bits(kf_bit_writer *writer)
{
    kf_write_bits(writer, 1, 1);
    writer->free_bit_count = 0;
}

static size_t find_stop_bit(kf_span rbsp)
{
    while (rbsp.size && !rbsp.data[rbsp.size - 1])
        rbsp.size--;
    return rbsp.size ? rbsp.size * 8 - 1 - (size_t)g_bit_nth_lsf(rbsp.data[rbsp.size - 1], -1) : 0;
}

void kf_copy_remaining_bits(kf_bit_writer *writer, kf_bit_reader *reader)
{
    const size_t end = find_stop_bit(reader->source);
    reader->has_error |= reader->position > end;
    while (!reader->has_error && reader->position < end) {
        if (reader->position % 8 == 0 && !writer->free_bit_count) {
            const size_t size = (end - reader->position) / 8;
            g_byte_array_append(writer->bytes, reader->source.data + reader->position / 8,
                                (guint)size);
            reader->position += size * 8;
        }
        const unsigned step = (unsigned)MIN(end - reader->position, 8 - reader->position % 8);
        kf_write_bits(writer, step, kf_read_bits(reader, step));
    }
    kf_write_trailing_bits(writer);
}

/* Bit reader and bit writer, most significant bit first, with Exp-Golomb codes (H.264 9.1). */
#pragma once

#include "util/span.h"

/* Reading past the end, or an overlong code, sets `has_error`. All later reads return 0. */
typedef struct kf_bit_reader {
    kf_span source;
    size_t position; /* in bits */
    bool has_error;
} kf_bit_reader;

/* `bit_count` is from 0 to 32. */
uint32_t kf_read_bits(kf_bit_reader *reader, unsigned bit_count);
uint32_t kf_read_ue(kf_bit_reader *reader);
int32_t kf_read_se(kf_bit_reader *reader);

/* Appends to `bytes`, which the caller owns. The unwritten bits of the last byte are 0. */
typedef struct kf_bit_writer {
    GByteArray *bytes;
    unsigned free_bit_count; /* in the last byte */
} kf_bit_writer;

/* Writes the low `bit_count` bits of `value`, from 0 to 32. */
void kf_write_bits(kf_bit_writer *writer, unsigned bit_count, uint32_t value);
/* `value` is less than UINT32_MAX. */
void kf_write_ue(kf_bit_writer *writer, uint32_t value);
/* `value` is greater than INT32_MIN. */
void kf_write_se(kf_bit_writer *writer, int32_t value);
/* rbsp_trailing_bits: a stop bit, and zeros up to the byte boundary. */
void kf_write_trailing_bits(kf_bit_writer *writer);

/* Copies the rest of an RBSP, and writes its trailing bits. */
void kf_copy_remaining_bits(kf_bit_writer *writer, kf_bit_reader *reader);

/* Lets one function describe a NAL unit's syntax for both parsing and rewriting. Parsing stores
 * each visited element in its field. Rewriting writes the field instead of the element that it
 * reads. */
#pragma once

#include "format/h264/bits.h"

typedef struct kf_syntax {
    kf_bit_reader reader;
    kf_bit_writer writer; /* writer.bytes is null when parsing */
    /* Within an optional section that the input lacks, or that the output omits. */
    bool skips_input, skips_output;
} kf_syntax;

typedef void kf_syntax_visitor(kf_syntax *syntax, void *fields);

[[nodiscard]] bool kf_syntax_parse(kf_span nal, kf_syntax_visitor *visit, void *fields);
/* Returns a new NAL unit, or null if `nal` is invalid. Bits after the last visited one are copied.
 */
[[nodiscard]] GByteArray *kf_syntax_rewrite(kf_span nal, kf_syntax_visitor *visit, void *fields);

/* These return the input's value, or 0 if it lacks the section. A null `field` copies that value.
 */
uint32_t kf_visit_bits(kf_syntax *syntax, unsigned bit_count, uint32_t *field);
uint32_t kf_visit_ue(kf_syntax *syntax, uint32_t *field);
int32_t kf_visit_se(kf_syntax *syntax, int32_t *field);

/* A section that the input and the output may each have or lack. */
void kf_visit_section(kf_syntax *syntax, bool is_in_input, bool is_in_output,
                      kf_syntax_visitor *visit, void *fields);
/* A presence flag, and its section. */
void kf_visit_optional(kf_syntax *syntax, uint32_t *flag, kf_syntax_visitor *visit, void *fields);

/* Fails the parse or the rewrite unless `condition` holds. Returns false after any failure. */
static inline bool kf_syntax_require(kf_syntax *syntax, bool condition)
{
    syntax->reader.has_error |= !condition;
    return !syntax->reader.has_error;
}

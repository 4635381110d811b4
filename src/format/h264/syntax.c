#include "format/h264/syntax.h"

#include "format/h264/nal.h"

bool kf_syntax_parse(kf_span nal, kf_syntax_visitor *visit, void *fields)
{
    g_autoptr(GByteArray) rbsp = kf_nal_unescape(nal);
    kf_syntax syntax = { .reader.source = kf_span_from_array(rbsp), .skips_output = true };
    visit(&syntax, fields);
    return !syntax.reader.has_error;
}

GByteArray *kf_syntax_rewrite(kf_span nal, kf_syntax_visitor *visit, void *fields)
{
    g_autoptr(GByteArray) input = kf_nal_unescape(nal);
    g_autoptr(GByteArray) output = g_byte_array_sized_new(input->len);
    kf_syntax syntax = { .reader.source = kf_span_from_array(input), .writer.bytes = output };
    visit(&syntax, fields);
    kf_copy_remaining_bits(&syntax.writer, &syntax.reader);
    return syntax.reader.has_error ? nullptr : kf_nal_escape(kf_span_from_array(output));
}

uint32_t kf_visit_bits(kf_syntax *syntax, unsigned bit_count, uint32_t *field)
{
    const uint32_t value = syntax->skips_input ? 0 : kf_read_bits(&syntax->reader, bit_count);
    if (field && !syntax->writer.bytes)
        *field = value;
    if (!syntax->skips_output)
        kf_write_bits(&syntax->writer, bit_count, field ? *field : value);
    return value;
}

uint32_t kf_visit_ue(kf_syntax *syntax, uint32_t *field)
{
    const uint32_t value = syntax->skips_input ? 0 : kf_read_ue(&syntax->reader);
    if (field && !syntax->writer.bytes)
        *field = value;
    if (!syntax->skips_output)
        kf_write_ue(&syntax->writer, field ? *field : value);
    return value;
}

int32_t kf_visit_se(kf_syntax *syntax, int32_t *field)
{
    const int32_t value = syntax->skips_input ? 0 : kf_read_se(&syntax->reader);
    if (field && !syntax->writer.bytes)
        *field = value;
    if (!syntax->skips_output)
        kf_write_se(&syntax->writer, field ? *field : value);
    return value;
}

void kf_visit_section(kf_syntax *syntax, bool is_in_input, bool is_in_output,
                      kf_syntax_visitor *visit, void *fields)
{
    const kf_syntax outer = *syntax;
    syntax->skips_input |= !is_in_input;
    syntax->skips_output |= !is_in_output;
    if (!syntax->skips_input || !syntax->skips_output)
        visit(syntax, fields);
    syntax->skips_input = outer.skips_input;
    syntax->skips_output = outer.skips_output;
}

void kf_visit_optional(kf_syntax *syntax, uint32_t *flag, kf_syntax_visitor *visit, void *fields)
{
    const bool is_in_input = kf_visit_bits(syntax, 1, flag);
    kf_visit_section(syntax, is_in_input, *flag, visit, fields);
}

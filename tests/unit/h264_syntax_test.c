#include "suite.h"

#include "format/h264/bits.h"
#include "format/h264/nal.h"
#include "format/h264/parameter_sets.h"
#include "format/h264/sei.h"
#include "format/h264/slice_header.h"

#include <string.h>

#define SPAN(literal) ((kf_span){ (const uint8_t *)(literal), sizeof(literal) - 1 })

static bool is_equal(kf_span a, kf_span b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

/* Packs a string of binary digits and spaces, and pads the last byte with zeros. */
static GByteArray *pack_bits(const char *digits)
{
    GByteArray *bytes = g_byte_array_new();
    for (unsigned count = 0; *digits; digits++) {
        if (*digits == ' ')
            continue;
        if (count % 8 == 0)
            g_byte_array_append(bytes, &(uint8_t){}, 1);
        bytes->data[count / 8] |= (uint8_t)((*digits - '0') << (7 - count % 8));
        count++;
    }
    return bytes;
}

static bool has_bits(const GByteArray *actual, const char *digits)
{
    g_autoptr(GByteArray) expected = pack_bits(digits);
    return actual && is_equal(kf_span_from_array(actual), kf_span_from_array(expected));
}

static void test_exp_golomb_codes_match_the_specification(void)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    kf_bit_writer writer = { .bytes = bytes };
    kf_write_ue(&writer, 0);
    kf_write_ue(&writer, 7);
    kf_write_se(&writer, 2);
    kf_write_se(&writer, -3);
    kf_write_trailing_bits(&writer);
    CHECK(has_bits(bytes, "1 0001000 00100 00111 1"));
    kf_write_ue(&writer, UINT32_MAX - 1);

    kf_bit_reader reader = { .source = kf_span_from_array(bytes) };
    CHECK(kf_read_ue(&reader) == 0);
    CHECK(kf_read_ue(&reader) == 7);
    CHECK(kf_read_se(&reader) == 2);
    CHECK(kf_read_se(&reader) == -3);
    CHECK(kf_read_bits(&reader, 6) == 0b100000);
    CHECK(kf_read_ue(&reader) == UINT32_MAX - 1 && !reader.has_error);
    CHECK(kf_read_ue(&reader) == 0 && reader.has_error);
}

static void test_emulation_prevention_round_trips(void)
{
    const kf_span rbsp = SPAN("\1\0\0\0\0\3\0\0\4\0\0");
    const kf_span nal = SPAN("\1\0\0\3\0\0\3\3\0\0\4\0\0\3");
    g_autoptr(GByteArray) escaped = kf_nal_escape(rbsp);
    g_autoptr(GByteArray) unescaped = kf_nal_unescape(nal);
    CHECK(is_equal(kf_span_from_array(escaped), nal));
    CHECK(is_equal(kf_span_from_array(unescaped), rbsp));
}

static void test_reader_finds_the_same_units_in_each_framing(void)
{
    kf_nal_reader readers[] = {
        { .rest = SPAN("\0\0\0\1ab\0\0\0\1\0\0\1c\0"), .length_size = KF_NAL_ANNEX_B },
        { .rest = SPAN("\2ab\0\1c"), .length_size = 1 },
        { .rest = SPAN("\0\0\0\2ab\0\0\0\1c\0\0"), .length_size = 4 },
    };
    kf_span nal;
    for (kf_nal_reader *reader = readers; reader < readers + G_N_ELEMENTS(readers); reader++) {
        CHECK(kf_nal_read(reader, &nal) && is_equal(nal, SPAN("ab")));
        CHECK(kf_nal_read(reader, &nal) && is_equal(nal, SPAN("c")));
        CHECK(!kf_nal_read(reader, &nal) && !reader->has_error);
    }
    kf_nal_reader truncated = { .rest = SPAN("\0\3ab"), .length_size = 2 };
    CHECK(!kf_nal_read(&truncated, &nal) && truncated.has_error);
}

/* Main profile, level 3, 32x16, 3 reference frames, and 4-bit frame_num and pic_order_cnt_lsb. */
#define SPS_START "01100111 01001101 01000000 00011110 1 1 1 1 00100 0 010 1 1 1 0 "

static void test_sps_rewrite_adds_and_removes_vui(void)
{
    g_autoptr(GByteArray) nal = pack_bits(SPS_START "0 1");
    kf_h264_sps original;
    CHECK(kf_h264_parse_sps(kf_span_from_array(nal), &original));
    CHECK(original.profile_idc == 77 && original.level_idc == 30 &&
          original.max_num_ref_frames == 3 && original.pic_width_in_mbs_minus1 == 1);

    kf_h264_sps sps = original;
    sps.vui_parameters_present_flag = sps.aspect_ratio_info_present_flag = 1;
    sps.aspect_ratio_idc = sps.bitstream_restriction_flag = 1;
    sps.max_num_reorder_frames = 2;
    sps.max_dec_frame_buffering = 3;
    g_autoptr(GByteArray) with_vui = kf_h264_rewrite_sps(kf_span_from_array(nal), sps);
    CHECK(has_bits(with_vui,
                   SPS_START "1 1 00000001 0000000 1 1 1 1 000010000 000010000 011 00100 1"));
    g_autoptr(GByteArray) without_vui = kf_h264_rewrite_sps(kf_span_from_array(with_vui), original);
    CHECK(has_bits(without_vui, SPS_START "0 1"));
}

static void test_slice_rewrite_keeps_data_aligned(void)
{
    g_autoptr(GByteArray) nal = pack_bits("01100101 1 0001000 1 0000 1 0110 101100111000 1");
    const kf_span slice = kf_span_from_array(nal);
    const kf_h264_sps sps = { .frame_mbs_only_flag = 1 };
    kf_h264_slice_header header;
    CHECK(kf_h264_parse_slice_header(slice, &sps, &header) && header.slice_type == 7 &&
          header.idr_pic_id == 0 && header.pic_order_cnt_lsb == 6);
    header.idr_pic_id = 15;
    g_autoptr(GByteArray) aligned = kf_h264_rewrite_slice_header(slice, &sps, &sps, header);
    CHECK(has_bits(aligned, "01100101 1 0001000 1 0000 000010000 0110 101100111000 1"));
    header.idr_pic_id = 1;
    CHECK(!kf_h264_rewrite_slice_header(slice, &sps, &sps, header));
}

static void test_sei_filter_keeps_only_allowed_messages(void)
{
    /* Unregistered data, a recovery point, a vendor's data, captions, and an unknown type. */
    g_autoptr(GByteArray) filtered =
        kf_sei_filter(SPAN("\6\5\3GPS\6\1\304\4\4\265GPS\4\10\265\0\61GA94\3\377\6\3GPS\200"), 1);
    CHECK(filtered &&
          is_equal(kf_span_from_array(filtered), SPAN("\6\6\1\304\4\10\265\0\61GA94\3\200")));
    CHECK(!kf_sei_filter(SPAN("\6\5\3GPS\200"), 1));
    CHECK(!kf_sei_filter(SPAN("\6\6\77GPS\200"), 1));
}

TESTS(TEST(test_exp_golomb_codes_match_the_specification),
      TEST(test_emulation_prevention_round_trips),
      TEST(test_reader_finds_the_same_units_in_each_framing),
      TEST(test_sps_rewrite_adds_and_removes_vui), TEST(test_slice_rewrite_keeps_data_aligned),
      TEST(test_sei_filter_keeps_only_allowed_messages));

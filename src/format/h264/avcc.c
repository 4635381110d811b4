#include "format/h264/avcc.h"

#include "format/h264/nal.h"
#include "format/h264/slice_header.h"

#include <string.h>

enum { RECORD_VERSION = 1, SET_LENGTH_SIZE = 2, SPS_COUNT_BITS = 5, PPS_COUNT_BITS = 8 };

void kf_avcc_release(kf_avcc *avcc)
{
    for (size_t id = 0; id < G_N_ELEMENTS(avcc->sps); id++)
        g_clear_pointer(&avcc->sps[id], g_byte_array_unref);
    for (size_t id = 0; id < G_N_ELEMENTS(avcc->pps); id++)
        g_clear_pointer(&avcc->pps[id], g_byte_array_unref);
}

/* Returns -1 for an invalid parameter set. */
static int parse_id(kf_span nal)
{
    kf_h264_sps sps;
    kf_h264_pps pps;
    if (kf_h264_parse_sps(nal, &sps))
        return (int)sps.seq_parameter_set_id;
    return kf_h264_parse_pps(nal, &pps) ? (int)pps.pic_parameter_set_id : -1;
}

bool kf_avcc_contains(const kf_avcc *avcc, kf_span nal)
{
    nal = kf_nal_trim_padding(nal);
    const int id = parse_id(nal);
    GByteArray *const *sets = kf_h264_get_nal_type(nal) == KF_H264_NAL_SPS ? avcc->sps : avcc->pps;
    return id >= 0 && sets[id] && sets[id]->len == nal.size &&
           memcmp(sets[id]->data, nal.data, nal.size) == 0;
}

bool kf_avcc_add(kf_avcc *avcc, kf_span nal)
{
    nal = kf_nal_trim_padding(nal);
    const int id = parse_id(nal);
    GByteArray **sets = kf_h264_get_nal_type(nal) == KF_H264_NAL_SPS ? avcc->sps : avcc->pps;
    if (id >= 0 && !sets[id])
        sets[id] = g_byte_array_append(g_byte_array_new(), nal.data, (guint)nal.size);
    return kf_avcc_contains(avcc, nal);
}

static bool parse_sets(kf_nal_reader *reader, unsigned count_bits, kf_avcc *avcc)
{
    unsigned count = reader->rest.size ? *kf_span_take(&reader->rest, 1).data : 0;
    count %= 1U << count_bits;
    bool ok = count > 0;
    for (kf_span nal; ok && count > 0; count--)
        ok = kf_nal_read(reader, &nal) && kf_avcc_add(avcc, nal);
    return ok;
}

static bool parse_annex_b(kf_span header, kf_avcc *avcc)
{
    kf_nal_reader reader = { .rest = header, .length_size = KF_NAL_ANNEX_B };
    bool has_pps = false;
    for (kf_span nal; kf_nal_read(&reader, &nal);) {
        if (kf_h264_is_parameter_set(nal) && !kf_avcc_add(avcc, nal))
            return false;
        has_pps |= kf_h264_get_nal_type(nal) == KF_H264_NAL_PPS;
    }
    return has_pps;
}

bool kf_avcc_parse(kf_span record, kf_avcc *avcc)
{
    constexpr size_t header_size = 5;
    *avcc = (kf_avcc){};
    if (kf_nal_has_start_code(record))
        return parse_annex_b(record, avcc);
    if (record.size < header_size || record.data[0] != RECORD_VERSION)
        return false;
    avcc->length_size = (kf_span_take(&record, header_size).data[4] & 3U) + 1;
    kf_nal_reader reader = { .rest = record, .length_size = SET_LENGTH_SIZE };
    return parse_sets(&reader, SPS_COUNT_BITS, avcc) && parse_sets(&reader, PPS_COUNT_BITS, avcc);
}

/* Reserved bits, which are 1, fill the byte above `value`. */
static void append_field(GByteArray *record, unsigned bit_count, uint32_t value)
{
    g_byte_array_append(record, &(uint8_t){ (uint8_t)(UINT32_MAX << bit_count | value) }, 1);
}

static bool append_sets(GByteArray *record, GByteArray *const *sets, unsigned count_bits)
{
    g_autoptr(GByteArray) list = g_byte_array_new();
    unsigned count = 0;
    for (unsigned id = 0; id < 1U << count_bits; id++) {
        if (!sets[id])
            continue;
        if (sets[id]->len > UINT16_MAX)
            return false;
        kf_nal_append(list, SET_LENGTH_SIZE, kf_span_from_array(sets[id]));
        count++;
    }
    append_field(record, count_bits, count);
    g_byte_array_append(record, list->data, list->len);
    return count > 0 && count < 1U << count_bits;
}

GByteArray *kf_avcc_write(const kf_avcc *avcc)
{
    kf_h264_sps sps = {};
    for (uint32_t id = 0; id < KF_H264_SPS_ID_COUNT && !kf_avcc_get_sps(avcc, id, &sps); id++) {
    }
    g_autoptr(GByteArray) record = g_byte_array_new();
    append_field(record, 8, RECORD_VERSION);
    append_field(record, 8, sps.profile_idc);
    append_field(record, 8, sps.constraint_flags);
    append_field(record, 8, sps.level_idc);
    append_field(record, 2, KF_NAL_LENGTH_SIZE - 1);
    if (!append_sets(record, avcc->sps, SPS_COUNT_BITS) ||
        !append_sets(record, avcc->pps, PPS_COUNT_BITS))
        return nullptr;
    if (kf_h264_has_chroma_format(sps.profile_idc)) {
        append_field(record, 2, sps.chroma_format_idc);
        append_field(record, 3, sps.bit_depth_luma_minus8);
        append_field(record, 3, sps.bit_depth_chroma_minus8);
        append_field(record, 8, 0); /* numOfSequenceParameterSetExt */
    }
    return g_steal_pointer(&record);
}

int kf_avcc_find_free_id(const kf_avcc *avcc)
{
    int sps_count = 0, free_id = -1;
    for (int id = KF_H264_SPS_ID_COUNT - 1; id >= 0; id--) {
        sps_count += avcc->sps[id] != nullptr;
        if (!avcc->sps[id] && !avcc->pps[id])
            free_id = id;
    }
    return sps_count + 1 < 1 << SPS_COUNT_BITS ? free_id : -1;
}

bool kf_avcc_get_sps(const kf_avcc *avcc, uint32_t id, kf_h264_sps *sps)
{
    return avcc->sps[id] && kf_h264_parse_sps(kf_span_from_array(avcc->sps[id]), sps);
}

bool kf_avcc_get_slice_sps(const kf_avcc *avcc, kf_span slice, kf_h264_sps *sps)
{
    kf_h264_slice_header header;
    kf_h264_pps pps;
    return kf_h264_parse_slice_header(slice, nullptr, &header) &&
           header.pic_parameter_set_id < G_N_ELEMENTS(avcc->pps) &&
           avcc->pps[header.pic_parameter_set_id] &&
           kf_h264_parse_pps(kf_span_from_array(avcc->pps[header.pic_parameter_set_id]), &pps) &&
           kf_avcc_get_sps(avcc, pps.seq_parameter_set_id, sps);
}

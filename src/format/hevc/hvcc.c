#include "format/hevc/hvcc.h"

#include "format/h264/bits.h"
#include "format/h264/nal.h"
#include "format/h264/sei.h"

#include <string.h>

enum { HEADER_SIZE = 23, ARRAY_HEADER_SIZE = 3, NAL_LENGTH_SIZE = 2 };

void kf_hvcc_release(kf_hvcc *hvcc)
{
    for (int kind = 0; kind < KF_HEVC_SET_KIND_COUNT; kind++) {
        for (int id = 0; id < KF_HEVC_PPS_ID_COUNT; id++)
            g_clear_pointer(&hvcc->sets[kind][id], g_byte_array_unref);
    }
    g_clear_pointer(&hvcc->sei, g_byte_array_unref);
}

bool kf_hvcc_contains(const kf_hvcc *hvcc, kf_span nal)
{
    kf_hevc_parameter_set set;
    nal = kf_nal_trim_padding(nal);
    if (!kf_hevc_parse_parameter_set(nal, &set))
        return false;
    const GByteArray *stored = hvcc->sets[kf_hevc_get_nal_type(nal) - KF_HEVC_NAL_VPS][set.id];
    return stored && stored->len == nal.size && memcmp(stored->data, nal.data, nal.size) == 0;
}

bool kf_hvcc_add(kf_hvcc *hvcc, kf_span nal)
{
    kf_hevc_parameter_set set;
    nal = kf_nal_trim_padding(nal);
    if (!kf_hevc_parse_parameter_set(nal, &set))
        return false;
    GByteArray **stored = &hvcc->sets[kf_hevc_get_nal_type(nal) - KF_HEVC_NAL_VPS][set.id];
    if (!*stored)
        *stored = g_byte_array_append(g_byte_array_new(), nal.data, (guint)nal.size);
    return kf_hvcc_contains(hvcc, nal);
}

bool kf_hvcc_get_set(const kf_hvcc *hvcc, kf_hevc_set_kind kind, uint32_t id,
                     kf_hevc_parameter_set *set)
{
    const GByteArray *nal = hvcc->sets[kind][id];
    return nal && kf_hevc_parse_parameter_set(kf_span_from_array(nal), set);
}

static bool add_nal_unit(kf_hvcc *hvcc, kf_span nal)
{
    const kf_hevc_nal_type type = kf_hevc_get_nal_type(nal);
    if (type == KF_HEVC_NAL_PREFIX_SEI)
        kf_sei_collect_static(&hvcc->sei, nal, KF_HEVC_NAL_HEADER_SIZE);
    return !kf_hevc_is_parameter_set(type) || kf_hvcc_add(hvcc, nal);
}

bool kf_hvcc_parse(kf_span record, kf_hvcc *hvcc)
{
    *hvcc = (kf_hvcc){};
    kf_nal_reader reader = { .rest = record };
    kf_span nal;
    bool ok = record.size >= HEADER_SIZE;
    if (kf_nal_has_start_code(record)) {
        while (ok && kf_nal_read(&reader, &nal))
            ok = add_nal_unit(hvcc, nal);
        return ok;
    }
    if (!ok)
        return false;
    const uint8_t *header = kf_span_take(&reader.rest, HEADER_SIZE).data;
    hvcc->length_size = (header[HEADER_SIZE - 2] & 3U) + 1;
    reader.length_size = NAL_LENGTH_SIZE;
    for (int array_count = header[HEADER_SIZE - 1]; ok && array_count > 0; array_count--) {
        if (reader.rest.size < ARRAY_HEADER_SIZE)
            return false;
        const uint8_t *array = kf_span_take(&reader.rest, ARRAY_HEADER_SIZE).data;
        for (int count = array[1] << 8 | array[2]; ok && count > 0; count--)
            ok = kf_nal_read(&reader, &nal) && add_nal_unit(hvcc, nal);
    }
    return ok;
}

/* Skips null entries of `nals`. False if none is left, or if one is too long. */
static bool write_array(kf_bit_writer *writer, kf_hevc_nal_type type, GByteArray *const *nals,
                        size_t entry_count)
{
    uint32_t nal_count = 0;
    for (size_t i = 0; i < entry_count; i++)
        nal_count += nals[i] != nullptr;
    kf_write_bits(writer, 1, kf_hevc_is_parameter_set(type)); /* array_completeness */
    kf_write_bits(writer, 7, type);
    kf_write_bits(writer, 16, nal_count);
    for (size_t i = 0; i < entry_count; i++) {
        if (!nals[i])
            continue;
        if (nals[i]->len > UINT16_MAX)
            return false;
        kf_nal_append(writer->bytes, NAL_LENGTH_SIZE, kf_span_from_array(nals[i]));
    }
    return nal_count > 0;
}

GByteArray *kf_hvcc_write(const kf_hvcc *hvcc, const kf_hevc_parameter_set *sps)
{
    const kf_hevc_profile *profile = &sps->profile;
    /* The bit count and value of each field. Reserved bits are 1. */
    const uint32_t fields[][2] = {
        { 8, 1 }, /* configurationVersion */
        { 2, profile->profile_space },
        { 1, profile->tier_flag },
        { 5, profile->profile_idc },
        { 32, profile->compatibility_flags },
        { 24, profile->constraint_flags[0] },
        { 24, profile->constraint_flags[1] },
        { 8, profile->level_idc },
        { 24, 0xf000fc }, /* no min_spatial_segmentation_idc or parallelismType */
        { 8, 0xfc | sps->chroma_format_idc },
        { 8, 0xf8 | sps->bit_depth_luma_minus8 },
        { 8, 0xf8 | sps->bit_depth_chroma_minus8 },
        { 18, 0 }, /* no avgFrameRate or constantFrameRate */
        { 3, sps->max_sub_layers_minus1 + 1 },
        { 1, sps->temporal_id_nesting_flag },
        { 2, KF_NAL_LENGTH_SIZE - 1 },
        { 8, KF_HEVC_SET_KIND_COUNT + (hvcc->sei != nullptr) },
    };
    g_autoptr(GByteArray) record = g_byte_array_new();
    kf_bit_writer writer = { .bytes = record };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        kf_write_bits(&writer, fields[i][0], fields[i][1]);
    bool ok = true;
    for (unsigned kind = 0; kind < KF_HEVC_SET_KIND_COUNT; kind++)
        ok &= write_array(&writer, KF_HEVC_NAL_VPS + kind, hvcc->sets[kind], KF_HEVC_PPS_ID_COUNT);
    ok &= !hvcc->sei || write_array(&writer, KF_HEVC_NAL_PREFIX_SEI, &hvcc->sei, 1);
    return ok ? g_steal_pointer(&record) : nullptr;
}

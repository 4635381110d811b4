#include "format/h264/avc_track.h"

#include "format/h264/nal.h"
#include "format/h264/sei.h"
#include "format/h264/slice_header.h"

#include <string.h>

/* Table A-1. Level 1b is 9. */
static bool is_valid_level(uint32_t level_idc)
{
    return (level_idc >= 9 && level_idc <= 13) ||
           (level_idc >= 20 && level_idc <= 62 && level_idc % 10 <= 2);
}

/* Slice decoding depends on these, so they cannot be rewritten. */
static bool has_same_frame_buffers(const kf_h264_sps *a, const kf_h264_sps *b)
{
    return a->max_num_ref_frames == b->max_num_ref_frames &&
           a->chroma_format_idc == b->chroma_format_idc &&
           a->bit_depth_luma_minus8 == b->bit_depth_luma_minus8 &&
           a->bit_depth_chroma_minus8 == b->bit_depth_chroma_minus8;
}

static bool has_same_limits(const kf_h264_sps *a, const kf_h264_sps *b)
{
    return a->profile_idc == b->profile_idc && a->level_idc == b->level_idc &&
           a->bitstream_restriction_flag == b->bitstream_restriction_flag &&
           a->max_num_reorder_frames == b->max_num_reorder_frames &&
           a->max_dec_frame_buffering == b->max_dec_frame_buffering;
}

static bool has_same_geometry(const kf_h264_sps *a, const kf_h264_sps *b)
{
    return a->pic_width_in_mbs_minus1 == b->pic_width_in_mbs_minus1 &&
           a->aspect_ratio_idc == b->aspect_ratio_idc && a->sar_width == b->sar_width &&
           a->sar_height == b->sar_height;
}

bool kf_avc_track_init(kf_avc_track *track, kf_span record)
{
    *track = (kf_avc_track){};
    if (!kf_avcc_parse(record, &track->avcc))
        return false;
    kf_h264_sps *common = &track->common_sps;
    for (uint32_t id = 0; id < KF_H264_SPS_ID_COUNT; id++) {
        kf_h264_sps sps;
        if (!kf_avcc_get_sps(&track->avcc, id, &sps))
            continue;
        if (!common->level_idc)
            *common = sps;
        if (!is_valid_level(sps.level_idc) || !has_same_frame_buffers(&sps, common) ||
            !has_same_limits(&sps, common) || !has_same_geometry(&sps, common))
            return false;
        common->constraint_flags &= sps.constraint_flags;
    }
    return common->level_idc;
}

void kf_avc_track_release(kf_avc_track *track)
{
    kf_avcc_release(&track->avcc);
}

bool kf_avc_track_add_header(kf_avc_track *track, kf_span header)
{
    kf_nal_reader reader = { .rest = header, .length_size = KF_NAL_ANNEX_B };
    for (kf_span nal; kf_nal_read(&reader, &nal);) {
        kf_h264_sps sps;
        if (kf_h264_is_parameter_set(nal) && !kf_avcc_add(&track->avcc, nal))
            return false;
        if (!kf_h264_parse_sps(nal, &sps))
            continue;
        if (!has_same_frame_buffers(&sps, &track->common_sps))
            return false;
        track->common_sps.constraint_flags &= sps.constraint_flags;
    }
    return true;
}

static kf_h264_sps apply_common_limits(kf_h264_sps sps, const kf_h264_sps *common)
{
    sps.profile_idc = common->profile_idc;
    sps.constraint_flags = common->constraint_flags;
    sps.level_idc = common->level_idc;
    sps.bitstream_restriction_flag = common->bitstream_restriction_flag;
    sps.max_num_reorder_frames = common->max_num_reorder_frames;
    sps.max_dec_frame_buffering = MAX(common->max_dec_frame_buffering, common->max_num_ref_frames);
    return sps;
}

typedef struct set_renumbering {
    kf_avc_track *track;
    kf_span nal;     /* the clip's SPS or PPS */
    uint32_t id;     /* its ID in the clip */
    uint32_t sps_id; /* for a PPS, the track's ID of its SPS */
} set_renumbering;

/* Returns a new NAL unit with that ID, and with the track's limits if it is an SPS, or null. */
static GByteArray *renumber_set(const set_renumbering *set, kf_span nal, uint32_t id)
{
    kf_h264_sps sps;
    kf_h264_pps pps;
    if (kf_h264_parse_sps(nal, &sps)) {
        /* Buffering period SEI messages refer to such an SPS by its ID. */
        if (sps.has_hrd_parameters && sps.seq_parameter_set_id != id)
            return nullptr;
        sps.seq_parameter_set_id = id;
        return kf_h264_rewrite_sps(nal, apply_common_limits(sps, &set->track->common_sps));
    }
    /* Slice data stays aligned only if the Exp-Golomb code has the same length modulo 8 bits. */
    if (!kf_h264_parse_pps(nal, &pps) ||
        g_bit_storage(id + 1) % 4 != g_bit_storage(set->id + 1) % 4)
        return nullptr;
    pps.pic_parameter_set_id = id;
    pps.seq_parameter_set_id = set->sps_id;
    return kf_h264_rewrite_pps(nal, pps);
}

/* Whether the track's set with that ID is equivalent, or else is absent and has now been added. */
static bool try_set_id(const set_renumbering *set, GByteArray **slot, uint32_t id)
{
    g_autoptr(GByteArray) expected = renumber_set(set, set->nal, id);
    if (!expected)
        return false;
    if (!*slot) {
        *slot = g_steal_pointer(&expected);
        return true;
    }
    g_autoptr(GByteArray) actual = kf_h264_get_nal_type(set->nal) == KF_H264_NAL_SPS
                                       ? renumber_set(set, kf_span_from_array(*slot), id)
                                       : g_byte_array_ref(*slot);
    return actual && actual->len == expected->len &&
           memcmp(actual->data, expected->data, actual->len) == 0;
}

/* Returns the ID of an equivalent set, else a free ID, else -1. It prefers the set's own. */
static int merge_set(const set_renumbering *set, GByteArray **slots, uint32_t slot_count)
{
    for (int is_free = 0; is_free <= 1; is_free++) {
        for (uint32_t i = 0; i < slot_count; i++) {
            const uint32_t id = (set->id + i) % slot_count;
            if ((slots[id] == nullptr) == is_free && try_set_id(set, &slots[id], id))
                return (int)id;
        }
    }
    return -1;
}

static bool merge_sets(kf_avc_track *track, const kf_avcc *avcc, kf_avc_clip *clip)
{
    int sps_ids[KF_H264_SPS_ID_COUNT];
    for (uint32_t id = 0; id < KF_H264_SPS_ID_COUNT; id++) {
        sps_ids[id] = -1;
        if (!avcc->sps[id])
            continue;
        const set_renumbering set = { track, kf_span_from_array(avcc->sps[id]), id, 0 };
        sps_ids[id] = merge_set(&set, track->avcc.sps, KF_H264_SPS_ID_COUNT);
        if (sps_ids[id] < 0)
            return false;
    }
    unsigned pps_count = 0;
    for (uint32_t id = 0; id < G_N_ELEMENTS(avcc->pps); id++) {
        kf_h264_pps pps;
        /* No valid slice refers to a PPS that has no SPS. */
        if (!avcc->pps[id] || !kf_h264_parse_pps(kf_span_from_array(avcc->pps[id]), &pps) ||
            sps_ids[pps.seq_parameter_set_id] < 0)
            continue;
        const set_renumbering set = { track, kf_span_from_array(avcc->pps[id]), id,
                                      (uint32_t)sps_ids[pps.seq_parameter_set_id] };
        const int new_id = merge_set(&set, track->avcc.pps, G_N_ELEMENTS(avcc->pps));
        if (new_id < 0)
            return false;
        clip->pps_ids[id] = (uint8_t)new_id;
    }
    for (size_t id = 0; id < G_N_ELEMENTS(avcc->pps); id++)
        pps_count += track->avcc.pps[id] != nullptr;
    /* The encoder needs an ID too. */
    return pps_count < UINT8_MAX && kf_avcc_find_free_id(&track->avcc) >= 0;
}

/* A higher level or buffer size is valid for any stream, so the track takes the maximum. */
static const char *merge_limits(kf_h264_sps *common, const kf_h264_sps *sps)
{
    if (sps->profile_idc != common->profile_idc)
        return "its profile differs from that of the copied clips";
    if (!has_same_frame_buffers(sps, common))
        return "its reference frame count differs from that of the copied clips";
    if (sps->bitstream_restriction_flag != common->bitstream_restriction_flag ||
        sps->pic_width_in_mbs_minus1 != common->pic_width_in_mbs_minus1 ||
        sps->pic_height_in_map_units_minus1 != common->pic_height_in_map_units_minus1 ||
        sps->frame_mbs_only_flag != common->frame_mbs_only_flag)
        return "its decoded picture buffer differs from that of the copied clips";
    common->constraint_flags &= sps->constraint_flags;
    common->level_idc = MAX(common->level_idc, sps->level_idc);
    common->max_num_reorder_frames =
        MAX(common->max_num_reorder_frames, sps->max_num_reorder_frames);
    common->max_dec_frame_buffering =
        MAX(common->max_dec_frame_buffering, sps->max_dec_frame_buffering);
    return nullptr;
}

static void ref_sets(GByteArray *const *sets, size_t count)
{
    for (size_t id = 0; id < count; id++) {
        if (sets[id])
            g_byte_array_ref(sets[id]);
    }
}

const char *kf_avc_track_add_clip(kf_avc_track *track, kf_span record, kf_avc_clip *clip)
{
    kf_avc_track own;
    const bool is_valid = kf_avc_track_init(&own, record);
    clip->length_size = own.avcc.length_size;
    for (size_t id = 0; id < G_N_ELEMENTS(clip->pps_ids); id++)
        clip->pps_ids[id] = (uint8_t)id;
    if (is_valid && !track->common_sps.level_idc) {
        *track = own;
        return nullptr;
    }
    kf_avc_track merged = *track;
    ref_sets(merged.avcc.sps, G_N_ELEMENTS(merged.avcc.sps));
    ref_sets(merged.avcc.pps, G_N_ELEMENTS(merged.avcc.pps));
    const char *obstacle =
        is_valid ? merge_limits(&merged.common_sps, &own.common_sps) : KF_INVALID_HEADER_OBSTACLE;
    if (!obstacle && !merge_sets(&merged, &own.avcc, clip))
        obstacle = "its parameter set IDs conflict with those of the copied clips";
    kf_avc_track_release(&own);
    kf_avc_track_release(obstacle ? &merged : track);
    if (!obstacle)
        *track = merged;
    return obstacle;
}

GByteArray *kf_avc_track_write_record(const kf_avc_track *track, uint16_t sar_width,
                                      uint16_t sar_height)
{
    enum { SQUARE_SAR = 1 };
    g_autoptr(GPtrArray) rewritten_sets =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    kf_avcc output = track->avcc; /* borrows its NAL units */
    for (uint32_t id = 0; id < KF_H264_SPS_ID_COUNT; id++) {
        kf_h264_sps sps;
        if (!kf_avcc_get_sps(&track->avcc, id, &sps))
            continue;
        sps = apply_common_limits(sps, &track->common_sps);
        sps.vui_parameters_present_flag = sps.aspect_ratio_info_present_flag = true;
        sps.aspect_ratio_idc = sar_width == sar_height ? SQUARE_SAR : KF_H264_EXTENDED_SAR;
        sps.sar_width = sar_width;
        sps.sar_height = sar_height;
        output.sps[id] = kf_h264_rewrite_sps(kf_span_from_array(track->avcc.sps[id]), sps);
        if (!output.sps[id])
            return nullptr;
        g_ptr_array_add(rewritten_sets, output.sps[id]);
    }
    return kf_avcc_write(&output);
}

static bool parse_slice(const kf_avc_track *track, kf_span nal, kf_h264_sps *sps,
                        kf_h264_slice_header *header)
{
    return kf_avcc_get_slice_sps(&track->avcc, nal, sps) &&
           kf_h264_parse_slice_header(nal, sps, header);
}

kf_packet_kind kf_avc_track_classify(const kf_avc_track *track, kf_span packet)
{
    kf_nal_reader reader = { .rest = packet, .length_size = track->avcc.length_size };
    bool has_slice = false, is_idr = false;
    for (kf_span nal; kf_nal_read(&reader, &nal);) {
        kf_h264_sps sps;
        kf_h264_slice_header header;
        const bool is_idr_slice = kf_h264_get_nal_type(nal) == KF_H264_NAL_IDR;
        /* In-band parameter sets are removed, so each must also be in the record. */
        if ((kf_h264_is_parameter_set(nal) && !kf_avcc_contains(&track->avcc, nal)) ||
            (is_idr_slice && !parse_slice(track, nal, &sps, &header)))
            return KF_PACKET_UNCOPYABLE;
        has_slice |= kf_h264_is_slice(nal);
        is_idr |= is_idr_slice;
    }
    if (reader.has_error || !has_slice)
        return KF_PACKET_UNCOPYABLE;
    return is_idr ? KF_PACKET_SPLICE_POINT : KF_PACKET_DEPENDENT;
}

/* The new Exp-Golomb code has the same length modulo 8 bits, which keeps slice data aligned. */
static uint32_t get_other_idr_pic_id(uint32_t id)
{
    const uint32_t code = id + 1;
    return (code == 1 ? code << 4 : code > UINT16_MAX ? code >> 4 : code ^ 1) - 1;
}

/* Consecutive IDR pictures must differ in idr_pic_id (H.264 7.4.3). Sets *id to the slice's. */
static bool append_idr_slice(const kf_avc_track *track, GByteArray *sample, kf_span nal,
                             uint32_t *id)
{
    kf_h264_sps sps;
    kf_h264_slice_header header;
    g_autoptr(GByteArray) rewritten = nullptr;
    if (!parse_slice(track, nal, &sps, &header))
        return false;
    if (track->is_after_idr && header.idr_pic_id == track->last_idr_pic_id) {
        header.idr_pic_id = get_other_idr_pic_id(header.idr_pic_id);
        rewritten = kf_h264_rewrite_slice_header(nal, &sps, &sps, header);
        if (!rewritten)
            return false;
        nal = kf_span_from_array(rewritten);
    }
    *id = header.idr_pic_id;
    kf_nal_append(sample, KF_NAL_LENGTH_SIZE, nal);
    return true;
}

/* If the slice's PPS has a new ID, sets *rewritten to a new NAL unit, and points *nal to it. */
static bool renumber_slice(const kf_avc_clip *clip, kf_span *nal, GByteArray **rewritten)
{
    kf_h264_slice_header header;
    if (!kf_h264_parse_slice_header(*nal, nullptr, &header) ||
        header.pic_parameter_set_id >= G_N_ELEMENTS(clip->pps_ids) ||
        clip->pps_ids[header.pic_parameter_set_id] == header.pic_parameter_set_id)
        return true;
    header.pic_parameter_set_id = clip->pps_ids[header.pic_parameter_set_id];
    *rewritten = kf_h264_rewrite_slice_header(*nal, nullptr, nullptr, header);
    if (*rewritten)
        *nal = kf_span_from_array(*rewritten);
    return *rewritten;
}

GByteArray *kf_avc_track_convert_packet(kf_avc_track *track, kf_span packet,
                                        const kf_avc_clip *clip)
{
    g_autoptr(GByteArray) sample = g_byte_array_sized_new((guint)packet.size);
    kf_nal_reader reader = { .rest = packet,
                             .length_size = clip ? clip->length_size : KF_NAL_ANNEX_B };
    bool is_idr = false;
    uint32_t idr_pic_id = 0;
    for (kf_span nal; kf_nal_read(&reader, &nal);) {
        const kf_h264_nal_type type = kf_h264_get_nal_type(nal);
        g_autoptr(GByteArray) renumbered = nullptr;
        if (clip && kf_h264_is_slice(nal) && !renumber_slice(clip, &nal, &renumbered))
            return nullptr;
        if (type == KF_H264_NAL_IDR) {
            is_idr = true;
            if (!append_idr_slice(track, sample, nal, &idr_pic_id))
                return nullptr;
        } else if (type == KF_H264_NAL_SEI) {
            kf_sei_copy_to_sample(sample, nal, 1, clip && clip->keeps_all_sei);
        } else if (kf_h264_is_slice(nal)) {
            kf_nal_append(sample, KF_NAL_LENGTH_SIZE, nal);
        }
    }
    track->is_after_idr = is_idr;
    track->last_idr_pic_id = idr_pic_id;
    return reader.has_error ? nullptr : g_steal_pointer(&sample);
}

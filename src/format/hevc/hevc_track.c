#include "format/hevc/hevc_track.h"

#include "format/h264/nal.h"
#include "format/h264/sei.h"

#include <string.h>

/* The Exp-Golomb codes of these IDs are 8 bits longer than that of 0, which keeps slice data
 * aligned. */
enum { FIRST_ALIGNED_PPS_ID = 15, LAST_ALIGNED_PPS_ID = 30 };

/* Slice decoding depends on these, so they cannot be rewritten. */
static bool has_same_frame_buffers(const kf_hevc_parameter_set *a, const kf_hevc_parameter_set *b)
{
    return a->pic_width_in_luma_samples == b->pic_width_in_luma_samples &&
           a->pic_height_in_luma_samples == b->pic_height_in_luma_samples &&
           a->chroma_format_idc == b->chroma_format_idc &&
           a->bit_depth_luma_minus8 == b->bit_depth_luma_minus8 &&
           a->bit_depth_chroma_minus8 == b->bit_depth_chroma_minus8;
}

static bool is_compatible_sps(const kf_hevc_parameter_set *a, const kf_hevc_parameter_set *b)
{
    return has_same_frame_buffers(a, b) && memcmp(&a->profile, &b->profile, sizeof a->profile) == 0;
}

static void raise_buffer_sizes(kf_hevc_parameter_set *common, const kf_hevc_parameter_set *sps)
{
    common->max_dec_pic_buffering_minus1 =
        MAX(common->max_dec_pic_buffering_minus1, sps->max_dec_pic_buffering_minus1);
    common->max_num_reorder_pics = MAX(common->max_num_reorder_pics, sps->max_num_reorder_pics);
}

static bool init_track(kf_hevc_track *track, kf_span record)
{
    *track = (kf_hevc_track){};
    if (!kf_hvcc_parse(record, &track->hvcc))
        return false;
    bool has_sps = false;
    for (uint32_t id = 0; id < KF_HEVC_SPS_ID_COUNT; id++) {
        kf_hevc_parameter_set sps;
        if (!kf_hvcc_get_set(&track->hvcc, KF_HEVC_SPS, id, &sps))
            continue;
        if (!has_sps)
            track->common_sps = sps;
        has_sps = true;
        if (!track->hvcc.sets[KF_HEVC_VPS][sps.parent_id] ||
            !is_compatible_sps(&sps, &track->common_sps))
            return false;
        raise_buffer_sizes(&track->common_sps, &sps);
    }
    return has_sps;
}

void kf_hevc_track_release(kf_hevc_track *track)
{
    kf_hvcc_release(&track->hvcc);
}

/* Leaves *track unchanged if the parameter sets conflict. */
static bool merge_tracks(kf_hevc_track *track, const kf_hevc_track *other)
{
    bool ok = is_compatible_sps(&track->common_sps, &other->common_sps);
    for (int is_adding = 0; is_adding <= 1; is_adding++) {
        for (int i = 0; ok && i < KF_HEVC_SET_KIND_COUNT * KF_HEVC_PPS_ID_COUNT; i++) {
            const int kind = i / KF_HEVC_PPS_ID_COUNT, id = i % KF_HEVC_PPS_ID_COUNT;
            const GByteArray *nal = other->hvcc.sets[kind][id];
            if (nal && (is_adding || track->hvcc.sets[kind][id]))
                ok = kf_hvcc_add(&track->hvcc, kf_span_from_array(nal));
        }
    }
    if (ok)
        raise_buffer_sizes(&track->common_sps, &other->common_sps);
    return ok;
}

/* Returns `last` + 1 if all IDs are used. */
static uint32_t find_free_id(const kf_hevc_track *track, kf_hevc_set_kind kind, uint32_t first,
                             uint32_t last)
{
    while (first <= last && track->hvcc.sets[kind][first])
        first++;
    return first;
}

static bool find_free_ids(const kf_hevc_track *track, uint32_t *sps_id, uint32_t *pps_id)
{
    *sps_id = find_free_id(track, KF_HEVC_SPS, 0, KF_HEVC_SPS_ID_COUNT - 1);
    *pps_id = find_free_id(track, KF_HEVC_PPS, FIRST_ALIGNED_PPS_ID, LAST_ALIGNED_PPS_ID);
    return *sps_id < KF_HEVC_SPS_ID_COUNT && *pps_id <= LAST_ALIGNED_PPS_ID;
}

const char *kf_hevc_track_add_clip(kf_hevc_track *track, kf_span record, unsigned *length_size)
{
    kf_hevc_track own;
    uint32_t sps_id, pps_id;
    const bool is_valid = init_track(&own, record) && find_free_ids(&own, &sps_id, &pps_id);
    *length_size = own.hvcc.length_size;
    if (is_valid && !track->hvcc.sets[KF_HEVC_VPS][track->common_sps.parent_id]) {
        *track = own;
        return nullptr;
    }
    const bool is_merged = is_valid && merge_tracks(track, &own);
    kf_hevc_track_release(&own);
    if (!is_valid)
        return KF_INVALID_HEADER_OBSTACLE;
    return is_merged ? nullptr : "its parameter sets differ from those of the copied clips";
}

bool kf_hevc_track_add_header(kf_hevc_track *track, kf_span header)
{
    uint32_t sps_id;
    if (!find_free_ids(track, &sps_id, &track->encoder_pps_id))
        return false;
    /* The clip's VPS serves both, but FFmpeg's parser rejects an SPS with fewer sub-layers. */
    const uint32_t vps_id = track->common_sps.max_sub_layers_minus1
                                ? find_free_id(track, KF_HEVC_VPS, 0, KF_HEVC_SPS_ID_COUNT - 2)
                                : track->common_sps.parent_id;
    const uint32_t ids[] = { vps_id, sps_id, track->encoder_pps_id };
    kf_nal_reader reader = { .rest = header, .length_size = KF_NAL_ANNEX_B };
    kf_hevc_parameter_set set;
    for (kf_span nal; kf_nal_read(&reader, &nal);) {
        if (!kf_hevc_parse_parameter_set(nal, &set))
            continue;
        const kf_hevc_set_kind kind = kf_hevc_get_nal_type(nal) - KF_HEVC_NAL_VPS;
        if (track->hvcc.sets[kind][ids[kind]])
            continue;
        if (kind == KF_HEVC_SPS && !has_same_frame_buffers(&set, &track->common_sps))
            return false;
        raise_buffer_sizes(&track->common_sps, &set);
        set.id = ids[kind];
        set.parent_id = kind == KF_HEVC_PPS ? sps_id : vps_id;
        g_autoptr(GByteArray) rewritten = kf_hevc_rewrite_parameter_set(nal, set);
        if (!rewritten || !kf_hvcc_add(&track->hvcc, kf_span_from_array(rewritten)))
            return false;
    }
    return true;
}

GByteArray *kf_hevc_track_write_record(const kf_hevc_track *track)
{
    const kf_hevc_parameter_set *common = &track->common_sps;
    g_autoptr(GPtrArray) rewritten_sets =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    kf_hvcc output = track->hvcc; /* borrows its NAL units */
    for (kf_hevc_set_kind kind = KF_HEVC_VPS; kind <= KF_HEVC_SPS; kind++) {
        for (uint32_t id = 0; id < KF_HEVC_SPS_ID_COUNT; id++) {
            kf_hevc_parameter_set set;
            if (!kf_hvcc_get_set(&track->hvcc, kind, id, &set))
                continue;
            set.profile = common->profile;
            set.max_dec_pic_buffering_minus1 = common->max_dec_pic_buffering_minus1;
            set.max_num_reorder_pics = common->max_num_reorder_pics;
            set.max_latency_increase_plus1 = 0; /* no limit, which is true of every encoder */
            GByteArray **nal = &output.sets[kind][id];
            *nal = kf_hevc_rewrite_parameter_set(kf_span_from_array(*nal), set);
            if (!*nal)
                return nullptr;
            g_ptr_array_add(rewritten_sets, *nal);
        }
    }
    return kf_hvcc_write(&output, common);
}

kf_packet_kind kf_hevc_track_classify(const kf_hevc_track *track, kf_span packet)
{
    kf_nal_reader reader = { .rest = packet, .length_size = track->hvcc.length_size };
    kf_packet_kind kind = KF_PACKET_UNCOPYABLE;
    for (kf_span nal; kf_nal_read(&reader, &nal);) {
        const kf_hevc_nal_type type = kf_hevc_get_nal_type(nal);
        kf_hevc_slice_header header;
        /* hvc1 has no in-band parameter sets, so each must also be in the record. */
        if (kf_hevc_is_parameter_set(type) && !kf_hvcc_contains(&track->hvcc, nal))
            return KF_PACKET_UNCOPYABLE;
        if (!kf_hevc_is_slice(type))
            continue;
        if (!kf_hevc_parse_slice_header(nal, &header) ||
            !track->hvcc.sets[KF_HEVC_PPS][header.slice_pic_parameter_set_id])
            return KF_PACKET_UNCOPYABLE;
        kind = kf_hevc_is_irap(type)        ? KF_PACKET_SPLICE_POINT
               : type >= KF_HEVC_NAL_RADL_N ? KF_PACKET_LEADING
                                            : KF_PACKET_DEPENDENT;
    }
    return reader.has_error ? KF_PACKET_UNCOPYABLE : kind;
}

static GByteArray *rewrite_slice(const kf_hevc_track *track, kf_span nal, bool is_encoded)
{
    kf_hevc_slice_header header;
    if (!kf_hevc_parse_slice_header(nal, &header))
        return nullptr;
    header.no_output_of_prior_pics_flag = false;
    if (is_encoded)
        header.slice_pic_parameter_set_id = track->encoder_pps_id;
    else if (header.nal_unit_type == KF_HEVC_NAL_CRA) /* which cannot activate another SPS */
        header.nal_unit_type = KF_HEVC_NAL_BLA_N_LP;
    return kf_hevc_rewrite_slice_header(nal, header);
}

GByteArray *kf_hevc_track_convert_packet(const kf_hevc_track *track, kf_span packet,
                                         const kf_avc_clip *clip, bool starts_run)
{
    g_autoptr(GByteArray) sample = g_byte_array_sized_new((guint)packet.size);
    kf_nal_reader reader = { .rest = packet,
                             .length_size = clip ? clip->length_size : KF_NAL_ANNEX_B };
    for (kf_span nal; kf_nal_read(&reader, &nal);) {
        const kf_hevc_nal_type type = kf_hevc_get_nal_type(nal);
        if (type == KF_HEVC_NAL_PREFIX_SEI || type == KF_HEVC_NAL_SUFFIX_SEI) {
            kf_sei_copy_to_sample(sample, nal, KF_HEVC_NAL_HEADER_SIZE,
                                  clip && clip->keeps_all_sei);
        } else if (kf_hevc_is_slice(type) && (!clip || starts_run)) {
            g_autoptr(GByteArray) rewritten = rewrite_slice(track, nal, !clip);
            if (!rewritten)
                return nullptr;
            kf_nal_append(sample, KF_NAL_LENGTH_SIZE, kf_span_from_array(rewritten));
        } else if (kf_hevc_is_slice(type) || type == KF_HEVC_NAL_END_OF_SEQUENCE ||
                   type == KF_HEVC_NAL_END_OF_BITSTREAM) {
            kf_nal_append(sample, KF_NAL_LENGTH_SIZE, nal);
        }
    }
    return reader.has_error ? nullptr : g_steal_pointer(&sample);
}

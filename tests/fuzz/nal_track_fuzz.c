/* Fuzzes the H.264 and HEVC track builders in the order in which a splice or a join calls them. */
#include "fuzz.h"

#include "format/h264/nal.h"
#include "format/track/nal_track.h"

/* Copies the bytes up to the next separator, so that ASan detects a read past them. */
static GByteArray *pop_field(kf_span *rest)
{
    static const char separator[] = "NEXT";
    const uint8_t *end = memmem(rest->data, rest->size, separator, strlen(separator));
    const size_t size = end ? (size_t)(end - rest->data) : rest->size;
    GByteArray *field = g_byte_array_new_take(g_memdup2(rest->data, size), size);
    const size_t consumed_size = end ? size + strlen(separator) : size;
    *rest = (kf_span){ rest->data + consumed_size, rest->size - consumed_size };
    return field;
}

static void check_record(const kf_nal_track *track)
{
    g_autoptr(GByteArray) record = kf_nal_track_write_record(track, 4, 3);
    if (!record)
        return;
    kf_hvcc hvcc = {};
    kf_avcc avcc = {};
    g_assert(track->is_hevc ? kf_hvcc_parse(kf_span_from_array(record), &hvcc)
                            : kf_avcc_parse(kf_span_from_array(record), &avcc));
    kf_hvcc_release(&hvcc);
    kf_avcc_release(&avcc);
}

static void check_sample(kf_nal_track *track, kf_span packet, const kf_nal_clip *clip,
                         bool starts_run)
{
    g_autoptr(GByteArray) sample = kf_nal_track_convert_packet(track, packet, clip, starts_run);
    if (!sample)
        return;
    kf_nal_reader reader = { .rest = kf_span_from_array(sample),
                             .length_size = KF_NAL_LENGTH_SIZE };
    for (kf_span nal; kf_nal_read(&reader, &nal);)
        g_assert(track->is_hevc ? !kf_hevc_is_parameter_set(kf_hevc_get_nal_type(nal))
                                : !kf_h264_is_parameter_set(nal));
    g_assert(!reader.has_error);
}

/* After a byte of flags, the fields are a clip's extradata, a second clip's extradata, an encoder's
 * header, and then packets. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { IS_HEVC = 1, KEEPS_ALL_SEI = 2 };
    if (size == 0)
        return 0;
    kf_span rest = { data + 1, size - 1 };
    g_autoptr(GByteArray) extradata = pop_field(&rest);
    g_autoptr(GByteArray) second_extradata = pop_field(&rest);
    g_autoptr(GByteArray) header = pop_field(&rest);
    kf_nal_track track = { .is_hevc = data[0] & IS_HEVC };
    kf_nal_clip clip = {}, second_clip = {};
    if (kf_nal_track_add_clip(&track, kf_span_from_array(extradata), &clip)) {
        kf_nal_track_release(&track);
        return 0;
    }
    clip.keeps_all_sei = data[0] & KEEPS_ALL_SEI;
    for (kf_span packets = rest; packets.size;) {
        g_autoptr(GByteArray) packet = pop_field(&packets);
        g_assert(kf_nal_track_classify(&track, kf_span_from_array(packet)) <= KF_PACKET_UNCOPYABLE);
        g_autoptr(GByteArray) sei =
            kf_nal_track_get_static_sei(&track, kf_span_from_array(packet), &clip);
        g_assert(!sei || sei->len > 0);
    }
    const bool has_second_clip =
        !kf_nal_track_add_clip(&track, kf_span_from_array(second_extradata), &second_clip);
    if (kf_nal_track_add_header(&track, kf_span_from_array(header))) {
        check_record(&track);
        for (bool starts_run = true; rest.size; starts_run = false) {
            g_autoptr(GByteArray) packet = pop_field(&rest);
            check_sample(&track, kf_span_from_array(packet), &clip, starts_run);
            check_sample(&track, kf_span_from_array(packet), nullptr, false);
            if (has_second_clip)
                check_sample(&track, kf_span_from_array(packet), &second_clip, starts_run);
        }
    }
    kf_nal_track_release(&track);
    return 0;
}

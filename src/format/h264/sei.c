#include "format/h264/sei.h"

#include "format/h264/nal.h"

#include <string.h>

/* payloadType and payloadSize are each a sum of bytes, which ends at the first that is not 255. */
static bool read_byte_sum(kf_span *rest, size_t *sum)
{
    for (*sum = 0; rest->size;) {
        const uint8_t byte = *kf_span_take(rest, 1).data;
        *sum += byte;
        if (byte != UINT8_MAX)
            return true;
    }
    return false;
}

static void append_byte_sum(GByteArray *rbsp, size_t sum)
{
    for (; sum >= UINT8_MAX; sum -= UINT8_MAX)
        g_byte_array_append(rbsp, &(uint8_t){ UINT8_MAX }, 1);
    g_byte_array_append(rbsp, &(uint8_t){ (uint8_t)sum }, 1);
}

static bool has_prefix(kf_span payload, const char *prefix, size_t size)
{
    return payload.size >= size && memcmp(payload.data, prefix, size) == 0;
}

/* The ITU-T T.35 codes of closed captions, the active format description, and HDR10+. */
static bool is_display_user_data(kf_span payload)
{
    return has_prefix(payload, KF_CAPTIONS_T35_PREFIX, sizeof KF_CAPTIONS_T35_PREFIX - 1) ||
           has_prefix(payload,
                      "\xb5\0\x31"
                      "DTG1",
                      7) ||
           has_prefix(payload, KF_HDR10_PLUS_T35_PREFIX, sizeof KF_HDR10_PLUS_T35_PREFIX - 1);
}

/* FFmpeg works around the bugs of old x264 builds by the number in this message. */
static size_t get_x264_version_size(kf_span payload)
{
    static const char prefix[] = "\xdc\x45\xe9\xbd\xe6\xd9\x48\xb7\x96\x2c\xd8\x20\xd9\x23\xee\xef"
                                 "x264 - core ";
    constexpr size_t prefix_size = sizeof prefix - 1;
    constexpr size_t max_digit_count = 4;
    if (!has_prefix(payload, prefix, prefix_size))
        return 0;
    size_t size = prefix_size;
    while (size < MIN(payload.size, prefix_size + max_digit_count) &&
           g_ascii_isdigit(payload.data[size]))
        size++;
    return size;
}

/* These return how many leading bytes of `payload` to keep. */
static size_t get_static_size(size_t type, kf_span payload)
{
    switch (type) {
    case KF_SEI_FRAME_PACKING_ARRANGEMENT:
    case KF_SEI_MASTERING_DISPLAY_COLOUR_VOLUME:
    case KF_SEI_CONTENT_LIGHT_LEVEL_INFO:
    case KF_SEI_ALTERNATIVE_TRANSFER_CHARACTERISTICS:
    case KF_SEI_AMBIENT_VIEWING_ENVIRONMENT:
    case KF_SEI_EQUIRECTANGULAR_PROJECTION:
    case KF_SEI_CUBEMAP_PROJECTION:
        return payload.size;
    default:
        return 0;
    }
}

static size_t get_allowed_size(size_t type, kf_span payload)
{
    switch (type) {
    case KF_SEI_BUFFERING_PERIOD:
    case KF_SEI_PIC_TIMING:
    case KF_SEI_PAN_SCAN_RECT:
    case KF_SEI_RECOVERY_POINT:
    case KF_SEI_FILM_GRAIN_CHARACTERISTICS:
    case KF_SEI_DISPLAY_ORIENTATION:
    case KF_SEI_ACTIVE_PARAMETER_SETS:
    case KF_SEI_DECODED_PICTURE_HASH:
        return payload.size;
    case KF_SEI_USER_DATA_REGISTERED:
        return is_display_user_data(payload) ? payload.size : 0;
    case KF_SEI_USER_DATA_UNREGISTERED:
        return get_x264_version_size(payload);
    default:
        return get_static_size(type, payload);
    }
}

void kf_sei_append(GByteArray **sei, kf_span header, size_t type, kf_span payload)
{
    g_autoptr(GByteArray) previous = *sei;
    g_autoptr(GByteArray) rbsp =
        kf_nal_unescape(previous ? (kf_span){ previous->data, previous->len - 1 } : header);
    append_byte_sum(rbsp, type);
    append_byte_sum(rbsp, payload.size);
    g_byte_array_append(rbsp, payload.data, (guint)payload.size);
    g_byte_array_append(rbsp, &(uint8_t){ 0x80 }, 1); /* rbsp_trailing_bits */
    *sei = kf_nal_escape(kf_span_from_array(rbsp));
}

static void copy_messages(GByteArray **sei, kf_span nal, size_t header_size,
                          size_t get_kept_size(size_t type, kf_span payload))
{
    constexpr int MAX_MESSAGE_COUNT = 256; /* because each append copies *sei */
    g_autoptr(GByteArray) rbsp = kf_nal_unescape(nal);
    kf_span rest = kf_span_from_array(rbsp);
    const kf_span header = kf_span_take(&rest, MIN(header_size, rest.size));
    size_t type, size;
    for (int i = 0; i < MAX_MESSAGE_COUNT && read_byte_sum(&rest, &type) &&
                    read_byte_sum(&rest, &size) && size <= rest.size;
         i++) {
        kf_span payload = kf_span_take(&rest, size);
        payload.size = get_kept_size(type, payload);
        if (payload.size)
            kf_sei_append(sei, header, type, payload);
    }
}

GByteArray *kf_sei_filter(kf_span nal, size_t header_size)
{
    GByteArray *sei = nullptr;
    copy_messages(&sei, nal, header_size, get_allowed_size);
    return sei;
}

void kf_sei_copy_to_sample(GByteArray *sample, kf_span nal, size_t header_size, bool keeps_all)
{
    g_autoptr(GByteArray) filtered = keeps_all ? nullptr : kf_sei_filter(nal, header_size);
    if (keeps_all || filtered)
        kf_nal_append(sample, KF_NAL_LENGTH_SIZE, filtered ? kf_span_from_array(filtered) : nal);
}

void kf_sei_collect_static(GByteArray **sei, kf_span nal, size_t header_size)
{
    copy_messages(sei, nal, header_size, get_static_size);
}

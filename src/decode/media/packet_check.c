#include "decode/media/packet_check.h"

#include "format/h264/bits.h"
#include "format/h264/nal.h"

/* The byte at `length_size_offset` of an avcC or hvcC record gives the size of each NAL unit's
 * length prefix. Without such a record, the stream has start codes. */
static bool has_whole_nal_units(kf_span config, size_t length_size_offset, kf_span packet)
{
    enum { FORBIDDEN_BIT = 0x80 };
    if (config.size <= length_size_offset || config.data[0] != 1)
        return true;
    kf_nal_reader reader = { .rest = packet,
                             .length_size = (config.data[length_size_offset] & 3U) + 1 };
    bool has_any = false;
    for (kf_span nal; kf_nal_read(&reader, &nal); has_any = true) {
        if (nal.data[0] & FORBIDDEN_BIT)
            return false;
    }
    return has_any && !reader.has_error;
}

bool kf_packet_is_well_framed(kf_codec codec, kf_span config, kf_span packet)
{
    enum { AVCC_LENGTH_SIZE_OFFSET = 4, HVCC_LENGTH_SIZE_OFFSET = 21, VP9_FRAME_MARKER = 2 };
    if (!packet.size)
        return true;
    switch (codec) {
    case KF_CODEC_H264:
        return has_whole_nal_units(config, AVCC_LENGTH_SIZE_OFFSET, packet);
    case KF_CODEC_HEVC:
        return has_whole_nal_units(config, HVCC_LENGTH_SIZE_OFFSET, packet);
    case KF_CODEC_VP9:
        return packet.data[0] >> 6 == VP9_FRAME_MARKER;
    case KF_CODEC_PRORES:
        return packet.size > 8 &&
               kf_read_bits(&(kf_bit_reader){ .source = packet }, 32) <= packet.size &&
               memcmp(packet.data + 4, "icpf", 4) == 0;
    default:
        return true;
    }
}

#include "format/container/mpeg_systems.h"

#include "util/byte_reader.h"

constexpr size_t TS_PACKET_SIZE = 188;

/* The offset of a sync byte, and the distance to the next. `stride` is 0 if none was found. */
typedef struct ts_alignment {
    size_t offset, stride;
} ts_alignment;

typedef struct ts_header {
    int pid;
    unsigned continuity_counter;
    bool starts_unit, has_payload, has_stuffing, has_error;
} ts_header;

/* M2TS adds a 4-byte timestamp to each packet, and DVB may add 16 bytes of parity. */
static ts_alignment find_alignment(GBytes *file, size_t start)
{
    static const size_t strides[] = { TS_PACKET_SIZE, TS_PACKET_SIZE + 4, TS_PACKET_SIZE + 16 };
    const size_t file_size = g_bytes_get_size(file);
    for (size_t i = 0; i < G_N_ELEMENTS(strides); i++) {
        const size_t end = MIN(file_size, start + 16 * strides[i]);
        for (size_t first = start; first < start + strides[i] && first + strides[i] < end;
             first++) {
            size_t offset = first;
            while (offset < end && MATCHES_LITERAL(file, offset, "\x47"))
                offset += strides[i];
            if (offset >= end)
                return (ts_alignment){ first, strides[i] };
        }
    }
    return (ts_alignment){};
}

static ts_header parse_header(GBytes *file, size_t offset)
{
    enum { PCR_FLAG = 0x10, OTHER_FIELD_FLAGS = 0x0f, PCR_SIZE = 6 };
    const uint32_t bits = read_be(file, offset, 4);
    const uint32_t adaptation_size = read_le(file, offset + 4, 1);
    const uint32_t flags = read_le(file, offset + 5, 1);
    const bool is_padded =
        adaptation_size == 0 || flags == 0 ||
        (!(flags & OTHER_FIELD_FLAGS) && adaptation_size > (flags & PCR_FLAG ? 1U + PCR_SIZE : 1U));
    return (ts_header){ .pid = (int)(bits >> 8 & 0x1fff),
                        .continuity_counter = bits & 0xf,
                        .starts_unit = bits & 0x400000,
                        .has_payload = bits & 0x10,
                        .has_stuffing = (bits & 0x20) && is_padded,
                        .has_error = bits >> 24 != 0x47 || (bits & 0x800000) };
}

kf_ts_ending kf_ts_inspect_ending(GBytes *file, int pid)
{
    const size_t file_size = g_bytes_get_size(file);
    const ts_alignment alignment =
        find_alignment(file, file_size - MIN(file_size, 16 * TS_PACKET_SIZE));
    kf_ts_ending ending = {};
    if (!alignment.stride)
        return ending;
    size_t offset = file_size - 1 - (file_size - 1 - alignment.offset) % alignment.stride;
    ending.has_partial_packet = offset + TS_PACKET_SIZE > file_size;
    for (; offset >= alignment.stride; offset -= alignment.stride) {
        const ts_header header = parse_header(file, offset);
        if (offset + TS_PACKET_SIZE <= file_size && header.pid == pid && header.has_payload) {
            ending.is_pes_complete = header.has_stuffing;
            break;
        }
    }
    return ending;
}

bool kf_ts_has_packet_loss(GBytes *file, int pid, size_t start, size_t end)
{
    constexpr int pat_pid = 0;
    const ts_alignment alignment = find_alignment(file, start);
    if (!alignment.stride)
        return true;
    end = MIN(end, g_bytes_get_size(file));
    ts_header previous = {};
    bool is_boundary = false;
    for (size_t offset = alignment.offset; offset + TS_PACKET_SIZE <= end;
         offset += alignment.stride) {
        const ts_header header = parse_header(file, offset);
        if (header.has_error)
            return true;
        /* Each segment starts with a PAT. */
        is_boundary |= header.pid == pat_pid;
        if (header.pid != pid || !header.has_payload)
            continue;
        const bool is_continuous =
            header.continuity_counter == (previous.continuity_counter + 1) % 16;
        if (previous.has_payload && !is_continuous && !(header.starts_unit && is_boundary))
            return true;
        previous = header;
        is_boundary = false;
    }
    return false;
}

bool kf_ps_has_partial_packet(GBytes *file)
{
    enum { END_CODE = 0xb9, PACK_HEADER = 0xba };
    const size_t file_size = g_bytes_get_size(file);
    size_t offset = file_size;
    while (offset > 0 && !MATCHES_LITERAL(file, offset, "\0\0\1\xba"))
        offset--;
    while (MATCHES_LITERAL(file, offset, "\0\0\1")) {
        const uint32_t code = read_le(file, offset + 3, 1);
        const bool is_mpeg2 = read_le(file, offset + 4, 1) >> 6 == 1;
        if (code == END_CODE)
            return false;
        if (code == PACK_HEADER)
            offset += is_mpeg2 ? 14 + (read_le(file, offset + 13, 1) & 7) : 12;
        else
            offset += 6 + read_be(file, offset + 4, 2);
    }
    return offset > file_size;
}

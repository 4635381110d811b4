#include "format/container/container.h"

#include "format/container/ebml.h"

static uint64_t read_le64(GBytes *file, size_t offset)
{
    return GUINT64_SWAP_LE_BE(read_be64(file, offset));
}

/* A muxer that cannot seek writes 0, or a size near the maximum of int32_t or uint32_t. */
static bool is_placeholder_size(uint32_t size)
{
    return size == 0 || (size >= 0x7f000000 && size <= 0x80010000) || size >= 0xffff0000;
}

static bool has_fourcc(GBytes *file, size_t offset)
{
    const size_t end = MIN(offset + 4, g_bytes_get_size(file));
    for (size_t i = offset; i < end; i++) {
        if (!g_ascii_isprint(read_le(file, i, 1)))
            return false;
    }
    return offset < end;
}

/* An OpenDML AVI is a series of RIFF chunks. */
static bool is_riff_truncated(GBytes *file)
{
    constexpr size_t header_size = 8;
    const size_t file_size = g_bytes_get_size(file);
    for (size_t offset = 0; has_fourcc(file, offset);) {
        if (offset + header_size > file_size)
            return true;
        const uint32_t size = read_le(file, offset + 4, 4);
        const size_t end = offset + header_size + size;
        const bool is_root = MATCHES_LITERAL(file, offset, "RIFF");
        /* Some muxers include the header in the root chunk's size. */
        const bool is_size_unknown =
            is_placeholder_size(size) || (is_root && end == file_size + header_size);
        if (is_size_unknown && (is_root || MATCHES_LITERAL(file, offset, "LIST"))) {
            offset += header_size + 4;
            continue;
        }
        if (is_size_unknown && (size || MATCHES_LITERAL(file, offset, "data")))
            return false;
        if (end > file_size)
            return true;
        offset = end + size % 2;
        if (is_root && !MATCHES_LITERAL(file, offset, "RIFF"))
            break;
    }
    return false;
}

/* For RF64 and Wave64, whose placeholders are -1 and INT64_MAX. */
static bool exceeds_file_size(GBytes *file, uint64_t size, size_t header_size)
{
    return size < INT64_MAX && size + header_size > g_bytes_get_size(file);
}

static bool is_caf_truncated(GBytes *file)
{
    constexpr size_t header_size = 12;
    const size_t file_size = g_bytes_get_size(file);
    for (size_t offset = 8; has_fourcc(file, offset);) {
        const uint64_t size = read_be64(file, offset + 4);
        if (size == UINT64_MAX) /* the audio data extends to the end of the file */
            break;
        offset += header_size;
        if (offset > file_size || size > file_size - offset)
            return true;
        offset += size;
    }
    return false;
}

static bool is_flv_truncated(GBytes *file)
{
    enum { AUDIO_TAG = 8, VIDEO_TAG = 9, SCRIPT_TAG = 18, HEADER_SIZE = 11, TRAILER_SIZE = 4 };
    static const char size_key[] = "\0\10filesize"; /* its terminator is AMF's number marker */
    size_t file_size = 0;
    const uint8_t *data = g_bytes_get_data(file, &file_size);
    for (size_t offset = (size_t)read_be(file, 5, 4) + TRAILER_SIZE;;) {
        const uint32_t type = read_le(file, offset, 1);
        if (type != AUDIO_TAG && type != VIDEO_TAG && type != SCRIPT_TAG)
            return false;
        const size_t tag_size = HEADER_SIZE + read_be(file, offset + 1, 3);
        if (offset + tag_size > file_size)
            return true;
        const uint8_t *key = type == SCRIPT_TAG
                                 ? memmem(data + offset, tag_size, size_key, sizeof size_key)
                                 : nullptr;
        if (key) {
            const union {
                uint64_t bits;
                double value;
            } declared_size = { read_be64(file, (size_t)(key - data) + sizeof size_key) };
            if (declared_size.value > (double)file_size)
                return true;
        }
        offset += tag_size + TRAILER_SIZE;
    }
}

static bool is_asf_truncated(GBytes *file)
{
    enum { OBJECT_SIZE = 16, FIRST_CHILD = 30, DATA_HEADER_SIZE = 50 };
    enum { FILE_SIZE = 40, FLAGS = 88, PACKET_SIZE = 92 }; /* in the File Properties Object */
    enum { BROADCAST_FLAG = 1, ERROR_CORRECTION_FLAGS = 0x82 };
    const size_t file_size = g_bytes_get_size(file);
    size_t offset = FIRST_CHILD;
    while (!MATCHES_LITERAL(file, offset, "\xa1\xdc\xab\x8c\x47\xa9\xcf\x11")) {
        const uint32_t size = read_le(file, offset + OBJECT_SIZE, 4);
        if (!size)
            return false;
        offset += size;
    }
    if (!(read_le(file, offset + FLAGS, 4) & BROADCAST_FLAG))
        return read_le64(file, offset + FILE_SIZE) > file_size;
    /* A broadcast declares no size, but its packets have a fixed one. An index may follow them. */
    const uint32_t packet_size = read_le(file, offset + PACKET_SIZE, 4);
    offset = (size_t)read_le(file, OBJECT_SIZE, 4) + DATA_HEADER_SIZE;
    while (packet_size && read_le(file, offset, 1) == ERROR_CORRECTION_FLAGS)
        offset += packet_size;
    return offset > file_size;
}

/* Where the Segment's size is unknown, the demuxer reports an incomplete element. */
static bool is_matroska_truncated(GBytes *file)
{
    constexpr size_t id_size = 4;
    size_t offset = id_size;
    const uint64_t header_size = kf_ebml_read_size(file, &offset);
    offset += header_size;
    if (!MATCHES_LITERAL(file, offset, "\x18\x53\x80\x67"))
        return false;
    offset += id_size;
    const uint64_t segment_size = kf_ebml_read_size(file, &offset);
    return exceeds_file_size(file, segment_size, offset);
}

/* Whether a `sidx` box references data past the end of the file. */
static bool is_segment_missing(GBytes *file, kf_box index)
{
    constexpr size_t reference_size = 12;
    const bool is_64_bit = read_le(file, index.data, 1) != 0;
    size_t offset = index.data + (is_64_bit ? 32 : 24);
    uint64_t size = read_be(file, offset - 8, 4); /* first_offset */
    for (uint32_t count = read_be(file, offset - 2, 2); count && offset < index.end; count--) {
        size += read_be(file, offset, 4) & INT32_MAX;
        offset += reference_size;
    }
    return exceeds_file_size(file, size, index.end);
}

/* Cameras append arbitrary data to the last box, so only known box types count. */
static bool is_bmff_truncated(GBytes *file)
{
    static const char types[][5] = { "mdat", "moov", "moof", "mfra", "sidx", "styp" };
    kf_box remainder = kf_box_get_root(file);
    bool is_fragmented = false;
    bool needs_media_data = false;
    for (kf_box box; kf_box_next(file, &remainder, &box);) {
        if (kf_box_has_type(file, box, "sidx") && is_segment_missing(file, box))
            return true;
        needs_media_data |= kf_box_has_type(file, box, "moof");
        is_fragmented |= needs_media_data;
        needs_media_data &= !kf_box_has_type(file, box, "mdat");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (kf_box_has_type(file, (kf_box){ .start = remainder.data }, types[i]))
            return true;
    }
    const size_t trailing_size = remainder.end - remainder.data;
    return needs_media_data || (is_fragmented && trailing_size > 0 && trailing_size < 8);
}

/* Voice recorders omit the end-of-stream flag, so only a file with video must have it. */
static kf_container_state check_ogg(GBytes *file)
{
    enum { FLAGS = 5, SEGMENT_COUNT = 26, HEADER_SIZE = 27 };
    enum { BEGINNING_OF_STREAM = 2, END_OF_STREAM = 4 };
    const size_t file_size = g_bytes_get_size(file);
    size_t offset = 0;
    int64_t open_stream_count = 0;
    bool has_video = false;
    uint32_t flags = 0;
    while (offset < file_size && matches_bytes(file, offset, "OggS", MIN(file_size - offset, 4))) {
        const uint32_t segment_count = read_le(file, offset + SEGMENT_COUNT, 1);
        const size_t segment_table = offset + HEADER_SIZE;
        flags = read_le(file, offset + FLAGS, 1);
        offset = segment_table + segment_count;
        if (flags & BEGINNING_OF_STREAM) {
            open_stream_count++;
            has_video |= MATCHES_LITERAL(file, offset, "\x80theora") ||
                         MATCHES_LITERAL(file, offset, "OVP80");
        }
        open_stream_count -= (flags & END_OF_STREAM) != 0;
        for (uint32_t i = 0; i < segment_count; i++)
            offset += read_le(file, segment_table + i, 1);
    }
    if (offset < file_size && !(flags & END_OF_STREAM))
        return KF_CONTAINER_CORRUPT;
    return offset > file_size || (has_video && open_stream_count > 0) ? KF_CONTAINER_TRUNCATED
                                                                      : KF_CONTAINER_COMPLETE;
}

static bool is_container_truncated(GBytes *file)
{
    if (MATCHES_LITERAL(file, 0, "RIFF"))
        return is_riff_truncated(file);
    if (MATCHES_LITERAL(file, 0, "RF64"))
        return exceeds_file_size(file, read_le64(file, 20), 8);
    if (MATCHES_LITERAL(file, 0, "riff"))
        return exceeds_file_size(file, read_le64(file, 16), 0);
    if (MATCHES_LITERAL(file, 0, "FORM")) {
        const uint32_t size = read_be(file, 4, 4);
        return !is_placeholder_size(size) && exceeds_file_size(file, size, 0);
    }
    if (MATCHES_LITERAL(file, 0, "caff"))
        return is_caf_truncated(file);
    if (MATCHES_LITERAL(file, 0, "FLV\1"))
        return is_flv_truncated(file);
    if (MATCHES_LITERAL(file, 0, "\x30\x26\xb2\x75"))
        return is_asf_truncated(file);
    if (MATCHES_LITERAL(file, 0, "\x1a\x45\xdf\xa3"))
        return is_matroska_truncated(file);
    return (MATCHES_LITERAL(file, 4, "ftyp") || MATCHES_LITERAL(file, 4, "moov")) &&
           is_bmff_truncated(file);
}

kf_container_state kf_check_container(GBytes *file)
{
    if (MATCHES_LITERAL(file, 0, "OggS"))
        return check_ogg(file);
    return is_container_truncated(file) ? KF_CONTAINER_TRUNCATED : KF_CONTAINER_COMPLETE;
}

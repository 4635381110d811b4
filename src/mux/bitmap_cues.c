#include "mux/bitmap_cues.h"

#include <libavutil/intreadwrite.h>

void kf_update_pgs_clearing_packet(GByteArray *display_set, const uint8_t *packet, size_t size)
{
    enum : uint8_t { COMPOSITION_SEGMENT = 0x16, END_SEGMENT = 0x80 };
    enum { HEADER_SIZE = 3, NUMBER_OFFSET = 8, OBJECT_COUNT_OFFSET = 13, COMPOSITION_SIZE = 14 };
    if (size < COMPOSITION_SIZE || packet[0] != COMPOSITION_SEGMENT)
        return;
    g_byte_array_set_size(display_set, 0);
    if (!packet[OBJECT_COUNT_OFFSET])
        return;
    /* The same video size and frame rate, the next composition number, and no objects. */
    uint8_t segments[COMPOSITION_SIZE + HEADER_SIZE] = { [COMPOSITION_SIZE] = END_SEGMENT };
    memcpy(segments, packet, NUMBER_OFFSET);
    AV_WB16(segments + 1, COMPOSITION_SIZE - HEADER_SIZE);
    AV_WB16(segments + NUMBER_OFFSET, (uint16_t)(AV_RB16(packet + NUMBER_OFFSET) + 1));
    g_byte_array_append(display_set, segments, sizeof segments);
}

/* Each control sequence starts with its delay and the offset of the next. The last refers to
 * itself. */
void kf_limit_dvd_cue(uint8_t *packet, size_t size, int64_t max_milliseconds)
{
    enum { HEADER_SIZE = 4, LINK_OFFSET = 2, TICKS_PER_MILLISECOND = 90, TICKS_PER_UNIT = 1024 };
    const int64_t max_delay =
        CLAMP(max_milliseconds, 0, INT32_MAX) * TICKS_PER_MILLISECOND / TICKS_PER_UNIT;
    for (size_t offset = 0; offset + HEADER_SIZE <= size;) {
        if (offset && AV_RB16(packet + offset) > max_delay)
            AV_WB16(packet + offset, (uint16_t)max_delay);
        const size_t next_offset = AV_RB16(packet + offset + LINK_OFFSET);
        if (next_offset <= offset)
            return;
        offset = next_offset;
    }
}

#include "format/container/box_writer.h"

#include <stdint.h>
#include <string.h>

guint kf_box_begin(GByteArray *boxes, const char type[4])
{
    const guint start = boxes->len;
    g_byte_array_set_size(boxes, start + sizeof(uint32_t));
    g_byte_array_append(boxes, (const uint8_t *)type, 4);
    return start;
}

void kf_box_end(GByteArray *boxes, guint start)
{
    const uint32_t size = GUINT32_TO_BE(boxes->len - start);
    memcpy(boxes->data + start, &size, sizeof size);
}

#include "audio/framing.h"

#include <libavutil/intreadwrite.h>
#include <string.h>

static bool starts_with(const uint8_t *data, size_t size, const char *magic)
{
    return size >= strlen(magic) && memcmp(data, magic, strlen(magic)) == 0;
}

int64_t kf_get_audio_tag_size(const uint8_t *data, size_t size)
{
    enum { ID3V1_SIZE = 128, ID3V2_HEADER = 10, ID3V2_HAS_FOOTER = 0x10, APE_HEADER = 32 };
    if (starts_with(data, size, "TAG"))
        return ID3V1_SIZE;
    if (starts_with(data, size, "APETAGEX") && size >= APE_HEADER)
        return (int64_t)APE_HEADER + AV_RL32(data + 12);
    if (!starts_with(data, size, "ID3") || size < ID3V2_HEADER)
        return 0;
    int64_t body_size = 0;
    for (int i = 6; i < ID3V2_HEADER; i++)
        body_size = body_size << 7 | (data[i] & 0x7f);
    return ID3V2_HEADER + body_size + (data[5] & ID3V2_HAS_FOOTER ? ID3V2_HEADER : 0);
}

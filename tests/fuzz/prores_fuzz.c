#include "fuzz.h"

#include "encode/codecs/prores_repair.h"

/* A repaired frame conforms, so a second repair must not change it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AVPacket *packet = av_packet_alloc();
    g_assert(packet && av_new_packet(packet, (int)size) == 0);
    memcpy(packet->data, data, size);
    if (kf_prores_repair(packet) == 0) {
        const size_t repaired_size = (size_t)packet->size;
        g_autofree uint8_t *repaired = g_memdup2(packet->data, repaired_size);
        g_assert(kf_prores_repair(packet) == 0);
        assert_same_bytes((kf_span){ packet->data, (size_t)packet->size },
                          (kf_span){ repaired, repaired_size });
    }
    av_packet_free(&packet);
    return 0;
}

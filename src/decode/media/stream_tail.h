/* Drops the incomplete last frame of a format that has no declared length and no end marker: TS,
 * MPEG-PS, ADTS or AC-3. Private to media.c. */
#pragma once

#include "decode/media/media.h"

typedef struct kf_stream_tail kf_stream_tail;

/* Returns nullptr for any other format. May set media->has_partial_packet. */
kf_stream_tail *kf_stream_tail_create(kf_media *media);
void kf_stream_tail_destroy(kf_stream_tail *tail);

/* Discards the buffered packets, after a seek. */
void kf_stream_tail_flush(kf_stream_tail *tail);

/* Fills media->packet, reading one packet ahead with `read_packet`. Returns a libav result. */
[[nodiscard]] int kf_stream_tail_read(kf_stream_tail *tail, kf_media *media,
                                      int (*read_packet)(kf_media *media));

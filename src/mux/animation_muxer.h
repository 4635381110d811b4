/* Writes animation packets in order and computes their delays. */
#pragma once

#include "mux/animation_format.h"

typedef struct kf_animation_muxer {
    /* Set by the caller of kf_animation_muxer_open, as is header.size. */
    const char *output_path; /* for messages */
    const kf_animation_format *format;
    const kf_animation_codec *codec;
    const kf_image_encoder_options *options;
    kf_rate rate;
    kf_range frames;

    kf_animation_header header;
    FILE *file;
    kf_animation_packet filler;  /* a no-op frame that extends a delay beyond max_delay */
    kf_animation_packet pending; /* buffered until the next packet gives its delay */
    int64_t pending_tick;
} kf_animation_muxer;

/* Creates the file at `path`. `encoder` is any state of the codec. Release *muxer even after a
 * failure. */
[[nodiscard]] bool kf_animation_muxer_open(kf_animation_muxer *muxer, const char *path,
                                           void *encoder, kf_error *err);
/* Queues *packet for display from `frame_index`, and replaces it with a reusable packet. */
[[nodiscard]] bool kf_animation_muxer_add_packet(kf_animation_muxer *muxer,
                                                 kf_animation_packet *packet, int64_t frame_index,
                                                 kf_error *err);
[[nodiscard]] bool kf_animation_muxer_finish(kf_animation_muxer *muxer, kf_error *err);
void kf_animation_muxer_release(kf_animation_muxer *muxer);

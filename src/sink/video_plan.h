/* The video sink's settings. */
#pragma once

#include "encode/core/encoder_settings.h"
#include "mux/container_format.h"
#include "mux/copy_source.h"
#include "mux/track_plan.h"

/* A part of the video stream that starts with a key frame. Chunks are encoded in parallel, each by
 * a new encoder that is tuned for its content. */
typedef struct kf_chunk {
    kf_range frames;
    kf_content content;
    int64_t repeat_count; /* in a hold, how many more times its packets are written */
    kf_packet_run copy;   /* has no packets if the chunk is encoded */
} kf_chunk;

static inline bool kf_chunk_is_copied(const kf_chunk *chunk)
{
    return chunk->copy.packet_count > 0;
}

typedef struct kf_video_plan {
    const kf_container_format *container;
    kf_encoder_settings encoder;
    kf_copy_source copy_source;
    GArray *chunks; /* of kf_chunk; with their repeats, they cover the frames in order */
    kf_contents_plan contents;
} kf_video_plan;

/* One file's audio, converted to the mixer's sample rate and channel layout. */
#pragma once

#include "audio/audio_block.h"
#include "audio/audio_reader.h"

#include <libswresample/swresample.h>

/* Zero-initialise, set `layout`, `sample_rate` and optionally `position`, then open `reader`. */
typedef struct kf_resampled_stream {
    kf_audio_reader reader;
    const AVChannelLayout *layout;
    int sample_rate;
    int64_t position; /* of the next sample to be read, in the reader's time */

    SwrContext *resampler;
    AVFrame *resampled;
    int64_t resampled_start;
    double reader_end; /* end time of the last frame sent to the resampler */
    bool is_draining;  /* the reader's frame is pending until `resampled` is consumed */
} kf_resampled_stream;

void kf_resampled_stream_release(kf_resampled_stream *stream);

/* Appends to `block` until it has `count` samples or the stream ends. Gaps become silence. */
[[nodiscard]] bool kf_resampled_stream_read(kf_resampled_stream *stream, kf_audio_block *block,
                                            int count, kf_error *err);

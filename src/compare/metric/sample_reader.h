/* Reads one audio track, or the mix of a render, as interleaved doubles. A position is a sample
 * index relative to the first video frame. */
#pragma once

#include "audio/mixer.h"
#include "decode/media/media.h"

#include <libswresample/swresample.h>

typedef struct kf_sample_reader {
    int track_count, channel_count;
    int sample_rate; /* of the output; may be changed before kf_sample_reader_start */
    bool is_lossless;
    double start_uncertainty; /* in seconds */
    double packet_seconds;    /* 0 if the codec has no fixed frame size */

    GArray *buffer; /* of double */
    int64_t buffer_start;
    bool is_eof;

    kf_mixer *mixer; /* for a render; the remaining fields are for a track */
    kf_media *media;
    AVFrame *decoded, *converted;
    SwrContext *resampler;
    double origin, next_timestamp; /* in seconds */
    bool has_decoded;
} kf_sample_reader;

/* Release *reader even after a failure. `origin` is the timestamp of position 0. */
[[nodiscard]] bool kf_sample_reader_open_track(kf_sample_reader *reader, const char *path,
                                               int track_index, kf_decimal origin, kf_error *err);
/* With `allows_downmix`, a surround mix becomes stereo. */
[[nodiscard]] bool kf_sample_reader_open_mix(kf_sample_reader *reader, const kf_mixer_setup *setup,
                                             bool allows_downmix, kf_error *err);
void kf_sample_reader_release(kf_sample_reader *reader);

/* Buffers the first samples, so that buffer_start is the start of the track. */
[[nodiscard]] bool kf_sample_reader_start(kf_sample_reader *reader, kf_error *err);

/* Reads `count` samples of each channel. Successive ranges must ascend and not overlap. Positions
 * without audio are zero. */
[[nodiscard]] bool kf_sample_reader_read(kf_sample_reader *reader, int64_t position, int count,
                                         double *samples, kf_error *err);

/* The end of the buffer, which is the end of the track once is_eof is set. */
static inline int64_t kf_sample_reader_get_end(const kf_sample_reader *reader)
{
    return reader->buffer_start + (int64_t)reader->buffer->len / reader->channel_count;
}

/* Decodes a file's audio, synchronises it to its timestamps, and detects corruption. */
#pragma once

#include "decode/media/media.h"
#include "source/source.h"

/* Times are in seconds from an audio file's first sample, or from a clip's first video frame. */
typedef struct kf_audio_reader {
    kf_media *media;
    AVFrame *frame; /* the last frame read; has no data at end of stream */
    /* The interval of `frame`. It starts after the previous `end` if there is a gap, and in a clip
     * it may overlap the previous frame. */
    double start, end;

    const kf_input *clip; /* or nullptr */
    bool has_started;
    int bad_packet_count;  /* since the last frame */
    double origin;         /* the timestamp of time 0 */
    double seek_time;      /* packets before this time, less a preroll, are skipped */
    int drift_count;       /* consecutive frames that drifted from their timestamps */
    bool needs_exact_time; /* packets were skipped, so only a rounded timestamp gives the time */
    int64_t skipped_packet_count;
    double first_packet_time; /* of those packets */
} kf_audio_reader;

/* `path` must outlive the reader. Release *reader even after a failure. */
[[nodiscard]] bool kf_audio_reader_open(kf_audio_reader *reader, const char *path, kf_error *err);
/* A `track_number` of 0 selects the track that the slide names. */
[[nodiscard]] bool kf_audio_reader_open_clip(kf_audio_reader *reader, const kf_input *clip,
                                             int track_number, double seek_time, kf_error *err);
void kf_audio_reader_release(kf_audio_reader *reader);

[[nodiscard]] bool kf_audio_read(kf_audio_reader *reader, kf_error *err);

/* Concatenates the --audio files, applies their gains, and optionally loops them. */
#pragma once

#include "audio/resampled_stream.h"
#include "job/job.h"

#include <glib.h>

/* Zero-initialise, then set `audio`, `layout` and `sample_rate`. */
typedef struct kf_playlist {
    const kf_audio_options *audio;
    const AVChannelLayout *layout;
    int sample_rate;
    int next_path_index;
    kf_resampled_stream stream;
    double gain;                  /* of `stream` */
    GArray *gains;                /* of double, for each file that has been opened */
    int64_t position, loop_start; /* in samples */
    GSList *truncated_paths;      /* of the files played so far that end inside a packet */
} kf_playlist;

void kf_playlist_release(kf_playlist *playlist);

/* Fills an empty block with `count` samples, or fewer at the end. */
[[nodiscard]] bool kf_playlist_read(kf_playlist *playlist, kf_audio_block *block, int count,
                                    kf_error *err);

/* Discards samples up to `position`, or to the end of the playlist. */
[[nodiscard]] bool kf_playlist_skip(kf_playlist *playlist, int64_t position, kf_error *err);

/* Warns if the playlist's duration differs from `video_samples`. Call at the end of the video. */
[[nodiscard]] bool kf_playlist_warn_length_mismatch(kf_playlist *playlist, int64_t video_samples,
                                                    GPtrArray *notes, kf_error *err);

/* Appends a warning to `notes` for each file played that ends inside a packet. */
void kf_playlist_warn_truncated(const kf_playlist *playlist, GPtrArray *notes);

/* Reads the frames of a video or an animation in ascending order. */
#pragma once

#include "decode/media/media_module.h"

#include <glib.h>

/* A zero-initialised reader is closed. */
typedef struct kf_clip_reader {
    const kf_video_module *module;
    kf_video_info info;
    kf_video_reader *video;
    kf_video_frame last_frame;
    int read_count;
    GArray *frame_map; /* of int: frame index to stored frame index; nullptr for the identity */
} kf_clip_reader;

/* Borrows `path`. Release *clip even after a failure. */
[[nodiscard]] bool kf_clip_reader_open(kf_clip_reader *clip, const char *path, int thread_count,
                                       kf_error *err);
void kf_clip_reader_release(kf_clip_reader *clip);

/* Repeats the frames of an animation to give the constant frame rate `rate`, without dropping any.
 * Call it before the first read. */
[[nodiscard]] bool kf_clip_reader_resample(kf_clip_reader *clip, const char *path, double rate,
                                           kf_error *err);

/* An upper bound: some packets decode to no frame. */
int kf_clip_reader_get_frame_count(const kf_clip_reader *clip);

/* Replaces *frame, which is left empty past the end. */
[[nodiscard]] bool kf_clip_reader_read(kf_clip_reader *clip, int index, kf_video_frame *frame,
                                       kf_error *err);

/* Gives each encoded frame the closed captions and HDR10+ metadata of the clip frame that it shows.
 * The clip is decoded again for this, so that it may have any codec and frame order. */
#pragma once

#include "decode/media/media_module.h"
#include "encode/core/encoder_settings.h"

/* Starts zeroed, apart from `settings`. */
typedef struct kf_frame_sei_reader {
    const kf_encoder_settings *settings;
    int64_t next_index; /* the first output frame that has not been read */
    GHashTable *units;  /* output frame index -> GByteArray, until that frame is written */
    const kf_video_module *module;
    kf_video_reader *video;
    int item_index; /* of `video` */
    kf_video_frame frame;
} kf_frame_sei_reader;

void kf_frame_sei_reader_release(kf_frame_sei_reader *reader);

/* Sets *sei to a new NAL unit for the output frame at `index`, or to null. Frames come in decoding
 * order. `run_start` is the first of the consecutive encoded frames that include it. */
[[nodiscard]] bool kf_read_frame_sei(kf_frame_sei_reader *reader, int64_t run_start, int64_t index,
                                     GByteArray **sei, kf_error *err);

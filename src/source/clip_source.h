/* The source for videos and animations, and its mapping from output frames to file times. */
#pragma once

#include "decode/media/media_module.h"
#include "source/source.h"

extern const kf_source_ops kf_clip_source;

/* Requires a probed input. Returns nullptr unless it is a clip file. */
static inline const kf_video_info *kf_clip_get_info(const kf_input *input)
{
    /* `ops` cannot identify a clip, because each module links its own copy of the table. */
    return input->rate.num ? input->private_data : nullptr;
}

/* The next two return seconds from the clip's first frame. Add kf_video_info.origin for file
 * timestamps, which the audio shares. `rate` is the output frame rate. */

/* The start of source frame `index`. The trim start is rounded to a whole frame. */
kf_decimal kf_clip_get_frame_start(const kf_input *input, kf_rate rate, int64_t index);

/* Frame `index` shows the last file frame that starts by this time. It is offset by half of the
 * shorter frame duration, so that rounded timestamps neither repeat nor drop a frame. */
kf_decimal kf_clip_get_sample_time(const kf_input *input, kf_rate rate, int64_t index);

/* At a variable rate, two file frames can round to one output frame. Reassigns such frames to free
 * adjacent indexes for kf_clip_get_sample_time, and lengthens the clip if necessary. Does nothing
 * if `rate` is below the clip's, or the input is not a clip. */
void kf_clip_assign_frames(kf_input *input, kf_rate rate);

/* Whether `rate` has a frame for each field of the clip, if that is interlaced. */
bool kf_clip_shows_every_field(const kf_input *input, kf_rate rate);

/* Raises a variable rate to at least 24 fps, so that a fade over a sparse stretch is smooth. */
void kf_clip_raise_rate_for_fades(kf_input *input);

/* Reports corruption, with a --trim that avoids it, and returns false. */
bool kf_clip_fail_corrupt(const kf_slide *slide, kf_corrupt_range corrupt_range, kf_error *err);

/* Finds the packets of a clip that can be copied within a passthrough range: whole GOPs, and the
 * start of the one that follows. */
#pragma once

#include "decode/media/media.h"
#include "format/track/nal_track.h"
#include "sink/video_plan.h"

/* Output frames that are consecutive, unmodified frames of one clip. */
typedef struct kf_passthrough_range {
    kf_range frames;
    int item_index;
    int64_t origin_frame; /* the output frame that corresponds to source frame 0 */
} kf_passthrough_range;

/* Returns a new array of kf_passthrough_range, in order. */
GArray *kf_find_passthrough_ranges(const kf_timeline *timeline);

typedef struct kf_run_search {
    const kf_timeline *timeline;
    const kf_input *clip;
    kf_passthrough_range range;
    kf_media *media;
    const kf_nal_track *nal; /* of this clip alone, if it is H.264 or HEVC */
    AVRational time_base;    /* of the output track */

    GArray *chunks;    /* of kf_chunk: the earlier runs, to which the new ones are appended */
    int reorder_depth; /* raised to that of the new runs */
    bool has_uncopyable_packet; /* the demuxer's state may have changed, so do not reuse `media` */
} kf_run_search;

[[nodiscard]] bool kf_find_packet_runs(kf_run_search *search, kf_error *err);

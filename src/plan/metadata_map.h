/* Decides which tags of a clip are kept, and reads its tracks' labels. For the "track_map" module.
 */
#pragma once

#include "decode/media/media.h"
#include "plan/plan.h"

#define KF_PRIVATE_METADATA_REASON "private metadata needs --metadata all"
#define KF_NO_METADATA_REASON "--metadata none was given"
#define KF_NEEDS_MATROSKA_REASON "the container cannot store it; write .mkv"
#define KF_LOOP_REASON "--loop was given"

/* The part of an input's clip that is in the output. */
typedef struct kf_clip_span {
    const kf_input *input;
    kf_decimal delay, start_time, seconds; /* as in kf_track_segment */
    /* The slide's interval in the output. Unlike the clips, these do not overlap in a crossfade. */
    kf_decimal slide_start, slide_end;
} kf_clip_span;

/* Appends to plan->streams. The item is kept if mapping.reason is null, and else dropped. */
void kf_add_metadata_mapping(kf_plan *plan, kf_stream_mapping mapping);
/* Appends to plan->video.contents.tags, and to plan->streams. */
void kf_map_file_tags(kf_plan *plan, const kf_media *clip);
/* Whether the output's tags include one that MP4 and MOV have no box for. */
bool kf_needs_mdta_keys(const kf_plan *plan);

kf_track_labels kf_read_track_labels(kf_contents_plan *contents, const kf_media *clip,
                                     const AVStream *stream);

/* Each returns a copy that `contents` owns, as valid UTF-8, or null if it is absent or empty. */
const char *kf_copy_text(kf_contents_plan *contents, const char *text, gssize length);
const char *kf_copy_tag_value(kf_contents_plan *contents, const AVDictionary *tags,
                              const char *key);

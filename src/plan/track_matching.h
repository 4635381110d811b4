/* Finds the tracks of joined clips that correspond. For the "track_map" module. */
#pragma once

#include "plan/plan.h"
#include "util/digest.h"

#include <libavformat/avformat.h>

/* The disposition flags that distinguish tracks of one language. */
constexpr int KF_ROLE_FLAGS = AV_DISPOSITION_FORCED | AV_DISPOSITION_HEARING_IMPAIRED |
                              AV_DISPOSITION_VISUAL_IMPAIRED | AV_DISPOSITION_COMMENT;

/* A track of a clip that the output keeps. */
typedef struct kf_source_track {
    int input_index, stream_index;
    kf_stream_kind kind;
    const char *name; /* interned, such as "track 2" */
    bool is_main;     /* it is part of the first output track of its kind, whatever its labels */
    kf_track_labels labels;
    AVCodecParameters *codec; /* owned; null for an attached file */
    kf_digest digest;         /* of an attached file */
    kf_track_segment segment;
    /* The range of kf_plan.streams with its own mapping, unless it is video, then those of its tags
     * and flags. */
    guint mapping_index, mapping_end_index;
} kf_source_track;

/* Returns an output track that contains only `source`. */
kf_track_plan kf_plan_source_track(const kf_plan *plan, const kf_source_track *source);

bool kf_is_bitmap_subtitle(const AVCodecParameters *codec);

/* Returns whether the packets of one track would be displayed the same in the other. */
bool kf_have_same_subtitle_format(const AVCodecParameters *first, const AVCodecParameters *second);

/* Returns, for each output track of `kind`, a GPtrArray with at most one kf_source_track of each
 * input. `sources` and the results are in input order. */
[[nodiscard]] GPtrArray *kf_match_tracks(const GArray *sources, kf_stream_kind kind);

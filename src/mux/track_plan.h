/* Everything in a video file other than its video packets. */
#pragma once

#include "audio/mixer_setup.h"
#include "job/stream_mapping.h"

typedef struct kf_track_labels {
    const char *language, *title; /* each may be null */
    int disposition;              /* AV_DISPOSITION_ flags */
    GArray *tags;                 /* of kf_tag, or null; in kf_contents_plan.track_tag_arrays */
} kf_track_labels;

typedef struct kf_lossless_format {
    int depth; /* in bits; 0 if the audio is lossy */
    bool is_float;
    int channel_count;
    uint64_t channel_mask; /* 0 if the channels are unlabelled */
} kf_lossless_format;

/* The part of a clip's track that an output track contains. */
typedef struct kf_track_segment {
    const char *path;
    int track_number;      /* among the clip's streams of the same media type, from 1 */
    kf_decimal delay;      /* when it starts in the output */
    kf_decimal start_time; /* the clip's timestamp at that time */
    kf_decimal seconds;
} kf_track_segment;

typedef struct kf_track_plan {
    kf_stream_kind kind;
    kf_stream_action action;
    kf_track_labels labels;
    GArray *segments;     /* of kf_track_segment, in order; unused if the track is mixed */
    int stream_index;     /* in the clip of the first segment */
    bool strips_metadata; /* of an attached image */

    /* For audio that is encoded. */
    kf_mixer_setup mix;
    const char *lossless_encoder_name; /* null for the container's lossy codec */
    kf_lossless_format lossless;
} kf_track_plan;

/* Times are in seconds from the start of the output. */
typedef struct kf_chapter {
    kf_decimal start, end;
    const char *title; /* may be null */
    GArray *tags;      /* as in kf_track_labels */
} kf_chapter;

typedef struct kf_tag {
    const char *key, *value;
} kf_tag;

typedef struct kf_contents_plan {
    GArray *tracks;   /* of kf_track_plan, audio first */
    GArray *chapters; /* of kf_chapter */
    kf_track_labels video_labels;
    GArray *tags;                /* of kf_tag */
    bool uses_mdta_keys;         /* MP4 and MOV store arbitrary tags only in this form */
    GPtrArray *track_tag_arrays; /* owns each kf_track_labels.tags */
    GStringChunk *strings;
    const char *timecode; /* of the first frame, or null */
} kf_contents_plan;

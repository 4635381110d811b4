/* The interface to every type of slide content: still, motion, clip, sequence and title. */
#pragma once

#include "job/canvas.h"
#include "timeline/timeline.h"

#include <glib.h>

typedef struct kf_source_ops kf_source_ops;

/* A slide and the results of probing its source. */
typedef struct kf_input {
    kf_slide slide; /* resolved */
    const kf_source_ops *ops;
    int index; /* among the job's slides, from 0 */
    kf_playback playback;
    bool keeps_audio; /* the output carries this input's audio, if it has any; set before probing */

    int64_t narration_frame_count; /* the narration's duration, rounded up; 0 if there is none */

    /* Set by probing: */
    kf_size size;         /* upright, in square pixels; zero if it has no intrinsic size */
    kf_size exact_aspect; /* if not zero, `size` is rounded, or was replaced by this */
    void *private_data;   /* owned by `ops` */
    /* For KF_PLAYBACK_CLIP only: */
    kf_decimal seconds;     /* after any trim */
    int64_t frame_count;    /* of a sequence, before any trim */
    kf_rate rate;           /* zero for a sequence, which uses the output rate */
    kf_pixel_format format; /* the closest to the stored format, with all tags set */
    kf_codec codec;
    bool has_audio;
    GArray *frame_map; /* from kf_clip_assign_frames; may be nullptr */
} kf_input;

/* Valid while the source is open. */
typedef struct kf_source_setup {
    const kf_job *job;
    const kf_input *input;
    kf_canvas canvas; /* with this slide's fit and background */
    kf_rate rate;
    int64_t frame_count; /* of the timeline item; requested in ascending order, from any index */
    int worker_count;
    int thread_count; /* the maximum that the source may use */
} kf_source_setup;

struct kf_source_ops {
    /* Checks the header, and fills in the rest of *input. `notes` may be nullptr. */
    bool (*probe)(kf_input *input, const kf_job *job, GPtrArray *notes, kf_error *err);
    /* Called even after a failed probe. May be nullptr. */
    void (*free_private_data)(void *private_data);
    /* Appends a copy of each input path to `paths`. nullptr means only the slide's path. */
    void (*list_files)(const kf_input *input, GPtrArray *paths);

    /* May be called on any thread, before the slide is due. */
    void *(*open)(const kf_source_setup *setup, kf_error *err);
    /* The sequential stage of producing a frame: called in order. May be nullptr. */
    bool (*decode_frame)(void *self, int worker, int64_t index, kf_error *err);
    /* The parallel stage. `frame` has the canvas's format and padded size. */
    bool (*convert_frame)(void *self, int worker, int64_t index, const kf_image *frame,
                          kf_error *err);
    void (*close)(void *self);
};

extern const kf_source_ops kf_still_source;

/* Chooses a slide's source from its path and signature, without decoding. An unreadable file fails
 * later, in `probe`. */
kf_input kf_input_create(const kf_slide *slide, int index, const kf_job *job);
void kf_input_release(kf_input *input);

/* The requested options, before any input is probed. */
#pragma once

#include "format/png/png_compression.h"
#include "image/image.h"
#include "job/slide.h"
#include "libkfade/kfade.h"

constexpr int KF_DURATION_FROM_AUDIO = -2;
constexpr int KF_KEEP_START_NUMBER = -1;

typedef enum kf_fade {
    KF_FADE_IN,
    KF_FADE_OUT,
    KF_FADE_IN_OUT,
    KF_FADE_NONE,
    KF_FADE_DEFAULT,
} kf_fade;

typedef enum kf_quality { KF_QUALITY_DRAFT, KF_QUALITY_NORMAL, KF_QUALITY_HIGH } kf_quality;
typedef enum kf_metadata_policy {
    KF_METADATA_SAFE,
    KF_METADATA_ALL,
    KF_METADATA_NONE
} kf_metadata_policy;
typedef enum kf_sort { KF_SORT_NAME, KF_SORT_DATE } kf_sort;

typedef enum kf_codec {
    KF_CODEC_H264,
    KF_CODEC_HEVC,
    KF_CODEC_AV1,
    KF_CODEC_VP9,
    KF_CODEC_PRORES,
    KF_CODEC_OTHER, /* in a job: unspecified */
} kf_codec;

/* Timing of the whole output. Durations are in seconds, or KF_UNSET. */
typedef struct kf_timing {
    kf_rate rate;       /* zero if unspecified */
    kf_decimal seconds; /* may be KF_DURATION_FROM_AUDIO */
    kf_fade fade;
    kf_decimal fade_in, fade_out;
    kfade_ease ease;
    kf_decimal opacity;
    bool loop;
} kf_timing;

typedef struct kf_audio_options {
    const char *const *paths; /* nullptr-terminated; nullptr if empty */
    bool loop, normalize;
    kf_decimal volume, duck; /* in dB */
    kf_decimal fade;         /* seconds, or KF_UNSET to match the video fade */
} kf_audio_options;

/* How command-line inputs are expanded to files. */
typedef struct kf_scan_options {
    kf_sort sort;
    bool recursive, sequence, clips;
} kf_scan_options;

/* Comparison thresholds and outputs. */
typedef struct kf_compare_options {
    int tolerance;
    kf_pixel_amount max_pixels;
    kf_decimal min_psnr;       /* or KF_UNSET */
    const char *const *ignore; /* rectangles and masks; nullptr-terminated, or nullptr */
    const char *report;        /* a directory, or nullptr */
    bool antialiasing, update, prune;
} kf_compare_options;

/* Placeholder values in a batch; otherwise both are nullptr. */
typedef struct kf_batch_names {
    const char *name, *dir;
} kf_batch_names;

/* Borrows its strings and arrays. */
typedef struct kf_job {
    const char *const *inputs;   /* nullptr-terminated */
    kf_slide defaults;           /* applies to each input; its title is an opening title card */
    const char *slide_list;      /* path, or nullptr */
    const kf_slide *list_slides; /* the slide list's slides, which follow the inputs */
    int list_slide_count;
    kf_decimal_list durations; /* one per slide, one for all slides, or empty */
    kf_scan_options scan;
    kf_batch_names batch_names;
    const char *out, *golden, *font;
    const char *end_title;    /* of a closing title card, or nullptr */
    kf_color text_color;      /* transparent if unspecified */
    kf_overlay_list overlays; /* of the whole video */
    kf_timing timing;
    kf_audio_options audio;
    kf_range frame_range; /* {0, KF_LAST_FRAME} for all */
    int start_number;     /* or KF_KEEP_START_NUMBER */
    kf_color color;
    bool has_color; /* --color was given */
    kf_size size;   /* an unspecified dimension is 0 */
    int depth;      /* bit depth, or 0 if unspecified */
    kf_codec codec;
    kf_quality quality;
    kf_metadata_policy metadata;
    kf_png_compression compression;
    kf_compare_options check;
    bool reencode, skip_existing, if_changed, dry_run;
} kf_job;

static inline bool kf_slide_is_transparent(const kf_slide *slide)
{
    return slide->background.kind == KF_BACKGROUND_COLOR &&
           kf_color_is_transparent(slide->background.color);
}

static inline bool kf_job_has_alpha(const kf_job *job)
{
    bool has_alpha = kf_color_is_transparent(job->color) || kf_slide_is_transparent(&job->defaults);
    for (int i = 0; i < job->list_slide_count; i++)
        has_alpha |= kf_slide_is_transparent(&job->list_slides[i]);
    return has_alpha;
}

/* True unless the job is a golden check without --update. */
static inline bool kf_job_writes_output(const kf_job *job)
{
    return job->out || job->check.update;
}

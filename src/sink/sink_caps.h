/* What each sink accepts. The planner asks before any sink is opened. */
#pragma once

#include "encode/core/encoder_settings.h"
#include "sink/sink.h"
#include "source/source.h"

typedef struct kf_sink_request {
    const kf_job *job;
    const kf_target *target;
    const kf_input *model_clip; /* a probed clip that all clips match, or nullptr */
    bool has_images;            /* there are also inputs that are not clips */
} kf_sink_request;

/* Longer holds are split, so that workers share them and progress is reported. */
constexpr int KF_DEFAULT_MAX_RUN_LENGTH = 32;

/* A limit or default of zero is absent. */
typedef struct kf_sink_caps {
    const kf_sink_ops *ops;      /* null for the "video" module */
    const kf_video_codec *codec; /* of that module */
    kf_pixel_format coded_format;

    kf_pixel_format format; /* of drawn frames; interleaved if it has alpha */
    /* If true, blend with 16-bit weights and round to 8 bits once. 8-bit weights raise the bit rate
     * and cause banding. */
    bool rounds_once;
    bool needs_even_size;
    bool takes_audio;
    bool is_staged;     /* it writes files to the target's directory */
    bool is_draw_bound; /* it costs less than drawing, so the rasteriser may use every core */
    bool holds_one_frame;
    bool exchanges_images;
    int max_side;
    int max_chunk_workers;
    int max_run_length; /* of kf_frame.indices */

    kf_rate default_rate;
    int max_fps;              /* a faster clip is decimated */
    kf_size max_default_size; /* in either orientation */
    const char *size_reason;  /* completes "WxH is ..." */
} kf_sink_caps;

/* Rejects options that the output cannot honour, and fills in *caps. It has no side effects. */
typedef bool kf_caps_query(const kf_sink_request *request, kf_sink_caps *caps, kf_error *err);

/* Dispatches on the kind of --out. */
kf_caps_query kf_output_query_caps;
kf_caps_query kf_png_query_caps, kf_hash_query_caps, kf_y4m_query_caps, kf_video_query_caps,
    kf_animation_query_caps;
/* The common part for sinks that take sRGB at the job's depth, 8 or 16 bits. */
kf_caps_query kf_query_rgb_caps;

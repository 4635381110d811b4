/* The "media" module: reads a video, or an animated GIF, PNG or WebP. Times are in seconds from
 * the first frame that is shown. */
#pragma once

#include "image/light_levels.h"
#include "image/orientation.h"
#include "job/job.h"
#include "util/module.h"
#include "util/span.h"

#include <glib.h>

typedef struct kf_ratio {
    int num, den;
} kf_ratio;

/* A time range that cannot be decoded. */
typedef struct kf_corrupt_range {
    const char *cause; /* a string literal, or nullptr if nothing is corrupt */
    kf_decimal start;
    kf_decimal end; /* the next key frame, or KF_UNSET */
} kf_corrupt_range;

typedef enum kf_display_metadata {
    KF_DISPLAY_HDR10 = 1 << 0, /* mastering and light levels */
    KF_DISPLAY_PROJECTION = 1 << 1,
    KF_DISPLAY_STEREO = 1 << 2,
    KF_DISPLAY_CAPTIONS = 1 << 3,
    KF_DISPLAY_HDR10_PLUS = 1 << 4,
    KF_DISPLAY_DOLBY_VISION = 1 << 5,
    KF_DISPLAY_STEREO_NEEDS_MATROSKA = 1 << 6, /* st3d has only left-right and top-bottom */
} kf_display_metadata;

typedef struct kf_video_info {
    kf_size size;           /* as stored */
    kf_pixel_format format; /* of its first frame */
    kf_orientation orientation;
    kf_ratio pixel_aspect; /* sample aspect ratio */
    kf_rate rate;          /* if it is variable, the highest that the trimmed part sustains */
    kf_codec codec;
    kf_decimal origin; /* the file's own timestamp for time 0 */
    /* Start and end of the last frame. After the trim's end, these are only lower bounds. */
    kf_decimal last_time, seconds;
    int64_t max_frame_count; /* the packet count; some codecs output fewer frames */
    int64_t part_start;      /* the first frame of the --frames range that wrote it, or 0 */
    bool is_interlaced, is_variable_rate;
    unsigned display_metadata; /* flags */
    kf_light_levels light_levels;
    /* Within the trim: the greatest of the mean bit rate and those of the first and last GOPs. */
    int64_t bit_rate;
    int max_packet_size;
    /* Each frame's kf_decimal start, ascending, if the rate is variable and `probe` had a trim.
     * nullptr if the packets lack timestamps. The caller frees it, even after a failure. */
    GArray *frame_times;
    int audio_stream_count, other_video_stream_count, subtitle_stream_count, data_stream_count;
    int chapter_count;
    bool has_partial_packet;        /* see kf_media */
    kf_corrupt_range corrupt_range; /* set if probing failed because of corruption */
} kf_video_info;

/* A zero-initialised frame is empty. */
typedef struct kf_video_frame {
    /* A view in the stored orientation and format, with all colour tags set. */
    kf_image image;
    kf_decimal time, duration; /* it lasts until the next frame */
    kf_ratio pixel_aspect;     /* it may change between frames */
    bool is_interlaced, is_top_field_first;
    kf_span captions;                          /* ATSC A/53 cc_data constructs */
    const struct AVDynamicHDRPlus *hdr10_plus; /* may be null */
    void *buffer; /* a reference to the pixels, which outlives the reader; nullptr if empty */
} kf_video_frame;

/* For one thread at a time. */
typedef struct kf_video_reader kf_video_reader;

typedef struct kf_video_module {
    /* Decodes one frame, and validates the packets within `trim`, or all if it is nullptr. */
    bool (*probe)(const char *path, const kf_trim *trim, kf_video_info *info, kf_error *err);
    /* Where the audio ends, in whole frames, if it outlasts the video by more than a codec's
     * padding; else info->seconds. `track_number` is as for kf_media_open_track. */
    kf_decimal (*measure_with_audio)(const char *path, const kf_video_info *info, int track_number);

    /* `path` must outlive the reader. */
    kf_video_reader *(*open)(const char *path, const kf_video_info *info, int thread_count,
                             kf_error *err);
    /* Replaces *frame with the next one. At the end it is left empty. */
    bool (*read)(kf_video_reader *video, kf_video_frame *frame, kf_error *err);
    /* Seeks so that `read` returns the frame displayed at `time`, or else the last frame. */
    bool (*seek)(kf_video_reader *video, kf_decimal time, kf_error *err);
    /* Its `cause` is set if `read` failed because of corruption. */
    kf_corrupt_range (*get_corrupt_range)(const kf_video_reader *video);
    void (*close)(kf_video_reader *video); /* accepts nullptr */

    /* Both are thread-safe. share_frame replaces *dst with a new reference to the pixels of
     * *src. */
    void (*share_frame)(kf_video_frame *dst, const kf_video_frame *src);
    void (*release_frame)(kf_video_frame *frame);
} kf_video_module;

static inline const kf_video_module *kf_video_module_load(kf_error *err)
{
    return kf_module_load("media", err);
}

/* The planned configuration of a video stream's encoders. It needs no codec library. */
#pragma once

#include "format/h264/parameter_sets.h"
#include "format/hevc/hevc_syntax.h"
#include "image/orientation.h"
#include "timeline/timeline.h"

typedef struct kf_video_codec {
    const char *name;         /* as --codec takes it */
    const char *encoder_name; /* in libavcodec */
    /* Frames with a side under min_side go to fallback_encoder_name, or are padded without one. */
    const char *fallback_encoder_name;
    int min_side;
    kf_codec id;
    uint32_t tag;          /* in MP4 and MOV, or 0 for the muxer's default */
    int max_alpha_depth;   /* 0 if it has no alpha */
    bool is_intra_only;    /* so frames are encoded in parallel, and a held frame only once */
    bool has_global_state; /* so only one encoder may run at a time */
    bool prefers_repeats;  /* a repeated frame costs far less than a small change */
} kf_video_codec;

/* `id` is not KF_CODEC_OTHER. */
const kf_video_codec *kf_get_video_codec(kf_codec id);

static inline bool kf_codec_has_nal_units(kf_codec id)
{
    return id == KF_CODEC_H264 || id == KF_CODEC_HEVC;
}

/* The most complex content of some frames, which selects the encoder's tuning. */
typedef enum kf_content {
    KF_CONTENT_STILLS, /* still pictures, and uniform mixes of them */
    KF_CONTENT_MOTION, /* pans, zooms and wipes */
    KF_CONTENT_VIDEO,  /* clips and sequences */
} kf_content;

/* The pan or zoom of a timeline item. */
typedef struct kf_item_motion {
    double speed; /* of its fastest part, in pixels a frame */
    bool is_zoom;
} kf_item_motion;

/* The limits of a clip's H.264 stream, which frames that are spliced into it must keep. */
typedef struct kf_h264_splice_limits {
    kf_h264_sps sps;
    int parameter_set_id; /* one that the clip does not use */
    int reorder_depth;
} kf_h264_splice_limits;

/* The same for HEVC. */
typedef struct kf_hevc_splice_limits {
    kf_hevc_parameter_set sps;
    int sar_width, sar_height; /* of the bitstream, or 0:1 */
    int reorder_depth;
} kf_hevc_splice_limits;

/* The size of the clips' packets, which limits the frames that replace some of them. */
typedef struct kf_source_rate {
    int64_t bit_rate; /* 0 for no limit */
    int max_packet_size;
} kf_source_rate;

/* The clip whose display metadata the stream takes. */
typedef struct kf_display_source {
    const char *path;
    unsigned flags; /* of kf_display_metadata; 0 if there is none */
} kf_display_source;

typedef struct kf_encoder_settings {
    const char *output_path; /* for messages */
    const kf_video_codec *codec;
    kf_pixel_format format;     /* as coded; drawn frames may be RGBA, or have more bits */
    kf_size size;               /* as stored */
    kf_orientation orientation; /* from stored to drawn frames */
    kf_quality quality;

    const kf_timeline *timeline;
    kf_range frames;                     /* of the whole stream */
    kf_item_motion *motions;             /* one for each timeline item */
    kf_content min_content, max_content; /* of all chunks, which share their parameter sets */

    bool interpolates; /* chunks of stills have interpolated frames */
    bool is_splice;    /* the stream also has copied packets */
    kf_h264_splice_limits h264_splice;
    kf_hevc_splice_limits hevc_splice;
    kf_source_rate source_rate;
    kf_display_source display;
    unsigned frame_metadata;       /* the kf_display_metadata that each frame takes from its clip */
    const struct kf_input *inputs; /* for frame_metadata */
} kf_encoder_settings;

/* Such a video is shown enlarged, and is small at any quality, so it gets finer quantisers. */
static inline bool kf_is_tiny_video(const kf_encoder_settings *settings)
{
    return kf_size_get_area(settings->size) <= 160 * 120;
}

/* The H.264 or HEVC quantiser offset for --quality and the frame size. */
static inline int kf_get_qp_offset(const kf_encoder_settings *settings)
{
    static const int offsets[] = { [KF_QUALITY_DRAFT] = 6,
                                   [KF_QUALITY_NORMAL] = 0,
                                   [KF_QUALITY_HIGH] = -6 };
    return offsets[settings->quality] - (kf_is_tiny_video(settings) ? 3 : 0);
}

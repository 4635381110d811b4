/* The containers that videos are written in. */
#pragma once

#include "job/job.h"

#include <libavutil/samplefmt.h>

#define KF_BITMAP_SUBTITLE_CODECS "hdmv_pgs_subtitle dvd_subtitle dvb_subtitle"

/* Lists are separated by spaces. Options are libav's, as "key=value key=value". */
typedef struct kf_container_format {
    const char *extension, *muxer_name;
    const char *muxer_options;
    unsigned codec_mask, alpha_codec_mask; /* bit i is kf_codec i */
    kf_codec default_codec, high_depth_codec, alpha_codec;
    enum AVSampleFormat audio_sample_format; /* floating point */
    const char *audio_encoder_name;
    const char *audio_sample_rates; /* of that encoder */
    const char *subtitle_encoder_name;
    const char *copied_codec_names; /* of audio, subtitles and cover art; libav's names */
    bool is_matroska;               /* else it consists of ISOBMFF boxes */
    bool stores_attachments;
    bool limits_default_size; /* to what phones and browsers play */
    bool stores_rotation;
} kf_container_format;

/* Ends with a null extension. */
extern const kf_container_format kf_container_formats[];

/* `path` has one of their extensions. */
const kf_container_format *kf_find_container_format(const char *path);

#pragma once

constexpr int KF_MAX_AUDIO_TRACKS = 64;

typedef enum kf_stream_kind {
    KF_STREAM_VIDEO,
    KF_STREAM_AUDIO,
    KF_STREAM_SUBTITLE,
    KF_STREAM_DATA,
    KF_STREAM_COVER,
    KF_STREAM_ATTACHMENT,
    KF_STREAM_CHAPTER,
    KF_STREAM_TIMECODE,
    KF_STREAM_TAG,
    KF_STREAM_FLAG /* of a track's disposition */
} kf_stream_kind;
typedef enum kf_stream_action { KF_STREAM_COPY, KF_STREAM_ENCODE, KF_STREAM_DROP } kf_stream_action;

/* What happens to one stream, or one item of metadata, of a clip. */
typedef struct kf_stream_mapping {
    int input_index;
    kf_stream_kind kind;
    kf_stream_action action;
    const char *reason; /* a static string that says why it is not copied, or null */
    const char *name;   /* a static string that distinguishes it within its kind, or null */
    const char *loss;   /* a static string that says what a kept stream loses, or null */
    bool is_requested;  /* an option drops it, so there is no warning */
    int output_track;   /* in a join, among the output's tracks of its kind, from 1; else 0 */
    int flag;           /* of a KF_STREAM_FLAG: its AV_DISPOSITION_ value */
} kf_stream_mapping;

static inline bool kf_is_attached_file(kf_stream_kind kind)
{
    return kind == KF_STREAM_COVER || kind == KF_STREAM_ATTACHMENT;
}

static inline const char *kf_get_stream_kind_name(kf_stream_kind kind)
{
    return (const char *[]){ "video",      "audio",   "subtitle", "data", "cover",
                             "attachment", "chapter", "timecode", "tag",  "flag" }[kind];
}

static inline const char *kf_get_stream_action_name(kf_stream_action action)
{
    return (const char *[]){ "copy", "encode", "drop" }[action];
}

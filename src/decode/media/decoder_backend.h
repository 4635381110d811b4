/* A decoder implementation. Private to the module. Times are file timestamps. */
#pragma once

#include "decode/media/media_module.h"

#include <libavutil/frame.h>

#define KF_NO_TIME AV_NOPTS_VALUE

typedef enum kf_decode_result {
    KF_DECODE_FRAME,
    KF_DECODE_END,
    KF_DECODE_CORRUPT, /* no frame; decoding can continue */
    KF_DECODE_RETRY,   /* a possibly spurious error; retry single-threaded */
} kf_decode_result;

typedef struct kf_decoder_backend {
    /* Sets the fields of *info that frames do not provide. `first_frame` may be empty. */
    bool (*probe)(void *self, const AVFrame *first_frame, kf_trim trim, kf_video_info *info,
                  kf_error *err);
    /* With `is_single_threaded`, `decode` never returns KF_DECODE_RETRY. */
    void *(*open)(const char *path, int thread_count, bool is_single_threaded, kf_error *err);
    /* The frame's pts, which may be KF_NO_TIME, and its duration are kf_decimal seconds. */
    kf_decode_result (*decode)(void *self, AVFrame *frame);
    /* Seeks to a key frame near `time`, or returns false. May be nullptr. */
    bool (*seek)(void *self, kf_decimal time);
    void (*close)(void *self);
} kf_decoder_backend;

extern const kf_decoder_backend kf_libav_backend, kf_webp_backend;

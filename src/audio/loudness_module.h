/* EBU R 128 measurement, by the "loudness" module, which loads libavfilter. */
#pragma once

#include "audio/resampled_stream.h"
#include "util/module.h"

#include <math.h>

/* The absolute gate of EBU R 128, in LUFS. */
constexpr int KF_SILENCE_LOUDNESS = -70;

typedef struct kf_loudness_input {
    kf_resampled_stream *stream;
    int64_t sample_count; /* the maximum that remains to be read from it */
    /* May be null. Called at the end of `stream`, with a sample_count of 0. If the audio continues,
     * it reopens the stream and sets sample_count. */
    bool (*open_next)(struct kf_loudness_input *input, kf_error *err);
} kf_loudness_input;

typedef struct kf_loudness_module {
    /* Reads the input, and returns its integrated loudness in LUFS. It is KF_SILENCE_LOUDNESS for
     * silence, and for less than the 0.4 s of one gating block. */
    bool (*measure)(kf_loudness_input *input, double *loudness, kf_error *err);
} kf_loudness_module;

/* Multiplies *gain by the factor that brings the input to -16 LUFS. */
[[nodiscard]] static inline bool kf_normalize_gain(kf_loudness_input *input, double *gain,
                                                   kf_error *err)
{
    const double target_loudness = -16;
    const kf_loudness_module *module = kf_module_load("loudness", err);
    double loudness = 0;
    if (!module || !module->measure(input, &loudness, err))
        return false;
    if (loudness > KF_SILENCE_LOUDNESS)
        *gain *= pow(10, (target_loudness - loudness) / 20);
    return true;
}

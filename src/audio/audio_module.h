/* The "audio" module. */
#pragma once

#include "util/error.h"
#include "util/values.h"

typedef struct kf_audio_module {
    /* Decodes the files and returns their total duration. `paths` is nullptr-terminated. */
    bool (*measure)(const char *const *paths, kf_decimal *seconds, kf_error *err);
} kf_audio_module;

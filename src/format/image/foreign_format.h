/* Names the format of a file that is not a supported image or video. */
#pragma once

#include "util/error.h"

#include <glib.h>

/* Reports the format, if its signature is known, and the remedy. Returns false. */
bool kf_fail_foreign_format(kf_error *err, const char *name, GBytes *file);

#define KF_AUDIO_INPUT_REMEDY "give it with --audio, and an image or a video as the input"

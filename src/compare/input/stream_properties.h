/* Compares stream properties: frame rate, timestamps, rotation, pixel aspect ratio and audio. */
#pragma once

#include "compare/input/comparison.h"

/* Returns one message for each differing property. All pairs must have results. */
GPtrArray *kf_list_property_differences(const kf_comparison *comparison);

/* Fills comparison->audio_differences, for a video and another video or a render. */
[[nodiscard]] bool kf_compare_audio(kf_comparison *comparison, kf_error *err);

/* False if either is unknown. */
bool kf_rates_differ(kf_rate a, kf_rate b);

/* True if the actual source has a constant frame rate. */
bool kf_actual_has_constant_rate(const kf_comparison *comparison);

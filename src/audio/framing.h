/* Parses the metadata tags that libavformat passes through as audio packets. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Returns the size of the ID3 or APE tag at `data`, which may exceed `size`, or 0 if none. */
int64_t kf_get_audio_tag_size(const uint8_t *data, size_t size);

/* The `free` box in which an MP4 or MOV that --frames wrote states the index of its first frame. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define KF_PART_BOX_PREFIX "freekfade-part" /* its type and the start of its data */
/* The size field and the prefix are followed by the 32-bit index. */
constexpr size_t KF_PART_BOX_SIZE = 2 * sizeof(uint32_t) + sizeof KF_PART_BOX_PREFIX - 1;

/* Matroska has no such box, so it states the index in this tag. */
#define KF_PART_TAG "kfade_part"

/* Returns 0 if the file has no such box. */
int64_t kf_read_part_start(GBytes *file);

/* Divides frames that are encoded into chunks. The result does not depend on the cores. */
#pragma once

#include "sink/video_plan.h"

/* A shorter chunk would end before an encoder had reached its reorder depth. */
constexpr int KF_MIN_CHUNK_FRAMES = 4;

/* Appends to `chunks` those that, with their repeats, cover `range`, which may be empty. */
void kf_plan_chunks(const kf_timeline *timeline, kf_range range, GArray *chunks);

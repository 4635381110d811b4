/* Deinterlaces, tone-maps, rotates and scales a decoded frame onto the canvas. A frame that has the
 * canvas's size and format is copied unchanged. Private to the clip source. */
#pragma once

#include "decode/image/scaler.h"
#include "decode/media/filter.h"
#include "decode/media/media_module.h"
#include "source/source.h"

enum { KF_PREVIOUS, KF_CURRENT, KF_NEXT, KF_WINDOW_FRAME_COUNT };

/* Reuses its buffers between frames. Not thread-safe. Zero-initialise before use. */
typedef struct kf_conformer {
    kf_filter deinterlacer, tone_mapper;
    kf_rotator rotator;
    kf_scaler scaler;
    kf_image progressive, tone_mapped;
} kf_conformer;

void kf_conformer_release(kf_conformer *conformer);

/* None of `frames` is empty. `uses_second_field` applies if the current one is interlaced. */
[[nodiscard]] bool kf_conform(kf_conformer *conformer, const kf_source_setup *setup,
                              const kf_video_frame frames[KF_WINDOW_FRAME_COUNT],
                              bool uses_second_field, const kf_image *dst, kf_error *err);

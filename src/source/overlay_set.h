/* All of a job's overlays, and their images. */
#pragma once

#include "decode/image/picture.h"
#include "source/text_block.h"

typedef struct kf_overlay_set {
    const kf_job *job;
    const kf_input *inputs;
    int input_count;
    kf_overlay_list list; /* each slide's caption and overlays, then those of the whole video */
    kf_picture *pictures; /* one for each overlay; those of images are set by probing */
} kf_overlay_set;

/* Borrows `job` and `inputs`. It reads no file. */
kf_overlay_set kf_overlay_set_create(const kf_job *job, const kf_input *inputs, int input_count);
void kf_overlay_set_release(kf_overlay_set *set);

/* Checks each image's header, each text's glyphs, and that all are in the frame. `notes` may be
 * nullptr. */
[[nodiscard]] bool kf_overlay_set_probe(const kf_overlay_set *set, const kf_canvas *canvas,
                                        GPtrArray *notes, kf_error *err);

/* Requires a caption or a text. One that belongs to the whole video takes its placeholders from the
 * first file. */
kf_text_block kf_overlay_set_create_text(const kf_overlay_set *set, int index);

/* Draws an overlay into *rgba, with at most the canvas's depth. That image covers *window, the
 * overlay's part of the padded frame. */
[[nodiscard]] bool kf_overlay_set_draw(const kf_overlay_set *set, int index,
                                       const kf_canvas *canvas, int thread_count, kf_image *rgba,
                                       kf_rect *window, kf_error *err);

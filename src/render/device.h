/* The renderer's GL objects: a context, its textures and its programs.
 *
 * The blend treats all samples alike, so textures do not have an image's geometry: each block of a
 * kf_image is one texture row, and every channel of every texel holds samples. */
#pragma once

#include "image/image.h"
#include "render/shaders.h"

typedef struct kf_device kf_device;

enum { KF_MAX_TEXTURES = 40, KF_NO_TEXTURE = -1, KF_COLOR_PATTERN_SIZE = 12, KF_TEXEL_SIZE = 16 };

[[nodiscard]] kf_device *kf_device_create(kf_error *err);
void kf_device_destroy(kf_device *device);

/* The calls below require a current context, on any one thread. Releasing it reports GL errors. */
[[nodiscard]] bool kf_device_make_current(kf_device *device, kf_error *err);
[[nodiscard]] bool kf_device_release_current(kf_device *device, kf_error *err);

/* Reports a driver error, and returns false. */
bool kf_device_fail(const kf_device *device, const char *cause, kf_error *err);

/* The half-open range [first, end). */
typedef struct kf_block_range {
    int first, end;
} kf_block_range;

/* Replaces a texture. `size` is in texels. */
void kf_device_upload(kf_device *device, int texture, kf_size size, const uint8_t *texels);

/* Maps a rectangle of one plane of the frame to a rectangle of an overlay's textures. */
typedef struct kf_overlay_window {
    int origin, stride; /* in bytes of the frame's buffer */
    int x;              /* this and `size` are in texels of the overlay's textures */
    kf_size size;
} kf_overlay_window;

/* One draw call. shaders.h defines `level` and `mask_transform`. */
typedef struct kf_pass {
    kf_blend_mode mode;
    int target, from, to, mask; /* textures; `target` is resized to hold all blocks of `from` */
    kf_block_range blocks;
    kf_overlay_window window; /* with mode.is_overlay, of `to` and `mask` */
    int level, mask_transform[3];
    const uint8_t *color; /* KF_COLOR_PATTERN_SIZE bytes; may be nullptr with mode.to_texture */
} kf_pass;

void kf_device_draw(kf_device *device, const kf_pass *pass);

/* Reads back the target of the last pass. */
void kf_device_read_pixels(const kf_device *device, const kf_image *image);

/* Detects an image format from the file's first bytes. */
#pragma once

#include "image/image.h"

#include <glib.h>

typedef enum kf_image_format {
    KF_IMAGE_FORMAT_UNKNOWN,
    KF_IMAGE_FORMAT_PNG,
    KF_IMAGE_FORMAT_JPEG,
    KF_IMAGE_FORMAT_WEBP,
    KF_IMAGE_FORMAT_TIFF,
    KF_IMAGE_FORMAT_GIF,
    KF_IMAGE_FORMAT_HEIF, /* HEIC and AVIF */
    KF_IMAGE_FORMAT_BMP,
    KF_IMAGE_FORMAT_TGA,
    /* A directory scan uses the next four only if it finds none of those above. */
    KF_IMAGE_FORMAT_JXL,
    KF_IMAGE_FORMAT_EXR,
    KF_IMAGE_FORMAT_DPX,
    KF_IMAGE_FORMAT_SVG,
    KF_IMAGE_FORMAT_PDF,
} kf_image_format;

kf_image_format kf_detect_image_format(GBytes *file);
bool kf_is_heif_sequence(GBytes *file);

static inline bool kf_image_format_is_vector(kf_image_format image_format)
{
    return image_format == KF_IMAGE_FORMAT_SVG || image_format == KF_IMAGE_FORMAT_PDF;
}

#define KF_PICTURE_EXTENSIONS                                                                      \
    "png apng jpg jpeg jpe jfif webp tif tiff gif heic heif hif avif bmp tga"
#define KF_SECONDARY_PICTURE_EXTENSIONS "jxl exr dpx svg"

/* Camera raw files have a TIFF signature, but only their thumbnails could be decoded. */
bool kf_is_camera_raw(const char *path);

/* Reports a file that its decoder rejected. Returns false. */
bool kf_fail_corrupt_image(kf_error *err, const char *name, kf_image_format image_format,
                           const char *cause);

#define KF_TRUNCATED_MESSAGE "the file is truncated"

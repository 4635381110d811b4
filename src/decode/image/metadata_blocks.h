/* Locates the metadata blocks in an image file. */
#pragma once

#include <glib.h>

/* Any field may be nullptr. */
typedef struct kf_metadata {
    GBytes *exif; /* starts at the byte order mark */
    GBytes *xmp;
    GBytes *description; /* PNG Description text */
} kf_metadata;

kf_metadata kf_metadata_find(GBytes *file);
void kf_metadata_release(kf_metadata *metadata);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_metadata, kf_metadata_release)

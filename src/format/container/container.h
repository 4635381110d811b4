/* Checks a media file's size against its container's length fields. libavformat accepts most
 * truncated files without an error. */
#pragma once

#include <glib.h>

/* The warning for a format with no declared length or end marker. Its argument is the path. */
#define KF_PARTIAL_PACKET_WARNING "%s: is truncated inside a packet; only complete frames are used"

typedef enum kf_container_state {
    KF_CONTAINER_COMPLETE, /* also for an unknown format */
    KF_CONTAINER_TRUNCATED,
    KF_CONTAINER_CORRUPT,
} kf_container_state;

/* Supports AVI, WAV, RF64, Wave64, AIFF, CAF, Ogg, FLV, ASF, Matroska and ISO BMFF. A file that was
 * streamed with no declared length is truncated only if it ends inside a chunk. */
[[nodiscard]] kf_container_state kf_check_container(GBytes *file);

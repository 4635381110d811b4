/* Reads a file's capture time and description, for sorting and captions. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef enum kf_zone_source {
    KF_ZONE_UNKNOWN,  /* the file states only a wall-clock time */
    KF_ZONE_RECORDED, /* it states the UTC offset too */
    KF_ZONE_SYSTEM,   /* it states UTC, which was converted to this machine's time zone */
} kf_zone_source;

typedef struct kf_timestamp {
    int64_t microseconds; /* wall-clock time, counted as if it were UTC; 0 if unknown */
    long utc_offset;      /* in seconds east, unless the zone is unknown */
    kf_zone_source zone_source;
} kf_timestamp;

typedef struct kf_file_metadata {
    kf_timestamp time; /* capture time, else modification time */
    char *description; /* valid UTF-8, or nullptr */
} kf_file_metadata;

kf_file_metadata kf_file_metadata_read(const char *path);
/* Uses the contents alone, so the time is 0 if they have none. */
kf_file_metadata kf_file_metadata_parse(GBytes *file);
void kf_file_metadata_release(kf_file_metadata *metadata);

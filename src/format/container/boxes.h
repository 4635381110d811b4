/* Iterates over ISOBMFF boxes: HEIC, AVIF, MP4 and MOV. */
#pragma once

#include "util/byte_reader.h"

/* File offsets. A failed search returns an empty box. */
typedef struct kf_box {
    size_t start, data, end;
} kf_box;

constexpr int KF_FULL_BOX_HEADER_SIZE = 4;         /* version and flags of a FullBox */
constexpr size_t KF_VISUAL_SAMPLE_ENTRY_SIZE = 78; /* its fields, which precede its child boxes */

static inline kf_box kf_box_get_root(GBytes *file)
{
    return (kf_box){ .end = g_bytes_get_size(file) };
}

static inline bool kf_box_has_type(GBytes *file, kf_box box, const char type[4])
{
    return matches_bytes(file, box.start + 4, type, 4);
}

/* Pops the first child of *remaining. Returns false at the end, or if the child overruns it. */
bool kf_box_next(GBytes *file, kf_box *remaining, kf_box *child);
kf_box kf_box_find(GBytes *file, kf_box parent, const char type[4]);

/* Returns the `meta` box in `parent`, with `data` at its first child. */
kf_box kf_box_find_meta(GBytes *file, kf_box parent);

/* moov, trak, mdia, minf, stbl, stsd and a sample entry. */
constexpr int KF_SAMPLE_ENTRY_DEPTH = 7;

/* Returns the first sample entry of the first track, and stores it after its ancestors in `path`.
 */
kf_box kf_box_find_sample_entry(GBytes *file, kf_box path[KF_SAMPLE_ENTRY_DEPTH]);

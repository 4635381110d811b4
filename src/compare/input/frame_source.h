/* A frame source, expected or actual: a list of entries and access to their pixels. */
#pragma once

#include "compare/input/clip_reader.h"
#include "compare/input/directory_scan.h"
#include "format/hash/hash_file.h"
#include "fs/target.h"

typedef enum kf_compare_role { KF_EXPECTED, KF_ACTUAL, KF_ROLE_COUNT } kf_compare_role;

typedef enum kf_frame_source_kind {
    KF_FRAMES_FILES, /* a directory or a pattern */
    KF_FRAMES_SINGLE_FILE,
    KF_FRAMES_HASHES,
    KF_FRAMES_VIDEO,
    KF_FRAMES_ANIMATION, /* an animated image that is compared with a frame sequence */
    KF_FRAMES_RENDER,
} kf_frame_source_kind;

enum { KF_NO_NUMBER = -1 };

typedef struct kf_frame_entry {
    char *name;     /* a relative path, or the default file name of the frame */
    int64_t number; /* or KF_NO_NUMBER */
    kf_file_type type;
} kf_frame_entry;

typedef struct kf_frame_source {
    kf_frame_source_kind kind;
    kf_target target;
    GArray *entries;          /* of kf_frame_entry, in order */
    bool is_decoded_as_image; /* JPEG XL, EXR, DPX or SVG, against another format */
    bool is_numbered;         /* entry names differ only in their frame number */
    kf_rate rate;             /* zeros if unknown */
    bool has_audio;
    GPtrArray *file_names;  /* of a directory: its comparable files, of every type */
    int skipped_file_count; /* those that are not entries, because they cannot be frames */
    char *alternative_name; /* see kf_counterpart */
    kf_hash_file hashes;
    kf_clip_reader clip;
} kf_frame_source;

/* Like kf_target_parse, but a nonexistent path with no extension is a directory. */
kf_target kf_parse_golden_target(const char *text, kf_batch_names names);

kf_frame_source_kind kf_get_frame_source_kind(const kf_target *target);

/* True if both paths have the same extension, so a file can be copied without conversion. */
bool kf_is_same_format(const char *a, const char *b);

/* Both create a source with no entries. The first takes ownership of `target`. */
kf_frame_source kf_frame_source_from_target(kf_target target);
kf_frame_source kf_frame_source_from_render(kf_rate rate, bool has_audio);
void kf_frame_source_release(kf_frame_source *source);

/* Call before listing. A file in an unsupported image format becomes a single entry, unless `other`
 * needs its pixels and only libavformat can read it. */
void kf_frame_source_classify(kf_frame_source *source, const kf_frame_source *other);

/* With `may_be_absent`, a nonexistent path gives no entries. Skips the directories in the
 * null-terminated array `skipped`. */
[[nodiscard]] bool kf_frame_source_list_entries(kf_frame_source *source, bool may_be_absent,
                                                const char *const *skipped, int thread_count,
                                                kf_error *err);
/* Replaces the entries with the frame numbers in `range`, named by `pattern`, or by the default
 * pattern if that is null. */
void kf_frame_source_set_range(kf_frame_source *source, const kf_pattern *pattern, kf_range range);

/* Resolves the entries that depend on `other`. Two directories include their non-image files. A
 * single file pairs with its counterpart in a directory, or is expanded to its animation frames. */
[[nodiscard]] bool kf_frame_source_resolve_entries(kf_frame_source *source, kf_frame_source *other,
                                                   kf_error *err);

/* True if the entries are the frames of one video, not independent images. */
bool kf_frame_source_is_sequence(const kf_frame_source *source);
/* True if the frame numbers are consecutive. */
bool kf_frame_source_is_contiguous(const kf_frame_source *source);

/* The path of entry `name`, which need not exist, in the form that the user gave. */
char *kf_frame_source_get_path(const kf_frame_source *source, const char *name);
/* Appends an allocated path to `paths` for each of the source's files. */
void kf_frame_source_list_files(const kf_frame_source *source, GPtrArray *paths);

static inline int kf_frame_source_get_count(const kf_frame_source *source)
{
    return (int)source->entries->len;
}

static inline const kf_frame_entry *kf_frame_source_get_entry(const kf_frame_source *source,
                                                              int index)
{
    return &g_array_index(source->entries, kf_frame_entry, index);
}

static inline bool kf_frame_source_is_clip(const kf_frame_source *source)
{
    return source->kind == KF_FRAMES_VIDEO || source->kind == KF_FRAMES_ANIMATION;
}

/* True if each entry is a separate file. */
static inline bool kf_frame_source_has_files(const kf_frame_source *source)
{
    return source->kind == KF_FRAMES_FILES || source->kind == KF_FRAMES_SINGLE_FILE;
}

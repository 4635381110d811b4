#include "compare/input/frame_source.h"

#include "compare/input/counterpart.h"
#include "decode/image/picture.h"
#include "util/file.h"
#include "util/path.h"

#include <errno.h>
#include <unistd.h>

kf_target kf_parse_golden_target(const char *text, kf_batch_names names)
{
    kf_target target = kf_target_parse(text, names);
    if (target.kind != KF_TARGET_UNKNOWN || *kf_path_get_extension(text) ||
        access(target.path, F_OK) == 0)
        return target;
    kf_target_release(&target);
    g_autofree char *directory = g_strconcat(text, "/", nullptr);
    return kf_target_parse(directory, names);
}

kf_frame_source_kind kf_get_frame_source_kind(const kf_target *target)
{
    if (kf_target_is_sequence(target))
        return KF_FRAMES_FILES;
    if (target->kind == KF_TARGET_HASH)
        return KF_FRAMES_HASHES;
    return kf_has_extension(target->path, KF_PICTURE_EXTENSIONS) ? KF_FRAMES_SINGLE_FILE
                                                                 : KF_FRAMES_VIDEO;
}

bool kf_is_same_format(const char *a, const char *b)
{
    return g_ascii_strcasecmp(kf_path_get_extension(a), kf_path_get_extension(b)) == 0;
}

static void clear_entry(void *entry)
{
    g_free(((kf_frame_entry *)entry)->name);
}

static kf_frame_source create_empty_source(kf_frame_source_kind kind)
{
    const kf_frame_source source = { .kind = kind,
                                     .entries = g_array_new(FALSE, FALSE, sizeof(kf_frame_entry)),
                                     .is_numbered = kind != KF_FRAMES_SINGLE_FILE };
    g_array_set_clear_func(source.entries, clear_entry);
    return source;
}

kf_frame_source kf_frame_source_from_target(kf_target target)
{
    kf_frame_source source = create_empty_source(kf_get_frame_source_kind(&target));
    source.target = target;
    return source;
}

kf_frame_source kf_frame_source_from_render(kf_rate rate, bool has_audio)
{
    kf_frame_source source = create_empty_source(KF_FRAMES_RENDER);
    source.rate = rate;
    source.has_audio = has_audio;
    return source;
}

void kf_frame_source_release(kf_frame_source *source)
{
    kf_clip_reader_release(&source->clip);
    g_clear_pointer(&source->hashes.frames, g_array_unref);
    g_clear_pointer(&source->entries, g_array_unref);
    g_clear_pointer(&source->file_names, g_ptr_array_unref);
    g_clear_pointer(&source->alternative_name, g_free);
    kf_target_release(&source->target);
}

static void add_entry(kf_frame_source *source, char *name, int64_t number)
{
    g_array_append_vals(source->entries, &(kf_frame_entry){ .name = name, .number = number }, 1);
}

static kf_file_type get_entry_type(const kf_frame_source *source, const char *name)
{
    if (source->is_decoded_as_image)
        return KF_FILE_IMAGE;
    g_autofree char *path = kf_frame_source_get_path(source, name);
    const kf_file_type type = kf_get_file_type(path);
    return type == KF_FILE_OTHER ? KF_FILE_VIDEO : type;
}

static void add_file_entry(kf_frame_source *source, const char *name, int64_t number)
{
    const kf_frame_entry entry = { g_strdup(name), number, get_entry_type(source, name) };
    g_array_append_val(source->entries, entry);
}

static void add_numbered_entries(kf_frame_source *source, const kf_pattern *pattern, kf_range range)
{
    kf_pattern default_pattern = kf_pattern_create_default();
    for (int64_t number = range.first; number <= range.last; number++)
        add_entry(source, kf_pattern_format(pattern ? pattern : &default_pattern, number), number);
    kf_pattern_release(&default_pattern);
}

void kf_frame_source_set_range(kf_frame_source *source, const kf_pattern *pattern, kf_range range)
{
    g_array_set_size(source->entries, 0);
    source->is_numbered = true;
    add_numbered_entries(source, pattern, range);
}

static void add_file(kf_frame_source *source, const char *name, kf_pattern *first)
{
    kf_pattern inferred_pattern = { 0 };
    int64_t number = KF_NO_NUMBER;
    if (strchr(name, '/') || get_entry_type(source, name) != KF_FILE_IMAGE ||
        !kf_pattern_infer(name, &inferred_pattern, &number) ||
        (first->prefix && (strcmp(inferred_pattern.prefix, first->prefix) != 0 ||
                           strcmp(inferred_pattern.suffix, first->suffix) != 0)))
        source->is_numbered = false;
    add_file_entry(source, name, number);
    if (first->prefix)
        kf_pattern_release(&inferred_pattern);
    else
        *first = inferred_pattern;
}

static void select_directory_entries(kf_frame_source *source, bool images_only)
{
    g_array_set_size(source->entries, 0);
    source->is_numbered = true;
    source->skipped_file_count = 0;
    kf_pattern first = { 0 };
    for (guint i = 0; i < source->file_names->len; i++) {
        const char *name = source->file_names->pdata[i];
        if (images_only && get_entry_type(source, name) != KF_FILE_IMAGE)
            source->skipped_file_count++;
        else
            add_file(source, name, &first);
    }
    kf_pattern_release(&first);
}

static bool list_directory(kf_frame_source *source, const char *const *skipped, kf_error *err)
{
    source->file_names = kf_list_comparable_files(source->target.path, skipped, err);
    if (source->file_names)
        select_directory_entries(source, true);
    return source->file_names;
}

static bool list_pattern(kf_frame_source *source, kf_error *err)
{
    g_autoptr(GPtrArray) names = kf_list_directory(source->target.directory, err);
    for (guint i = 0; names && i < names->len; i++) {
        int64_t number = 0;
        if (kf_pattern_match(&source->target.pattern, names->pdata[i], &number))
            add_entry(source, g_strdup(names->pdata[i]), number);
    }
    return names;
}

static bool list_hashes(kf_frame_source *source, kf_error *err)
{
    g_autoptr(GBytes) text = kf_file_read(source->target.path, err);
    if (!text || !kf_hash_file_parse(text, source->target.path, &source->hashes, err))
        return false;
    source->rate = source->hashes.rate;
    for (guint i = 0; i < source->hashes.frames->len; i++) {
        const int64_t number = g_array_index(source->hashes.frames, kf_frame_hash, i).index;
        add_numbered_entries(source, nullptr, (kf_range){ number, number });
    }
    return true;
}

static void add_clip_entries(kf_frame_source *source)
{
    kf_frame_source_set_range(source, nullptr,
                              (kf_range){ 0, kf_clip_reader_get_frame_count(&source->clip) - 1 });
}

static bool list_video(kf_frame_source *source, int thread_count, kf_error *err)
{
    if (!kf_clip_reader_open(&source->clip, source->target.path, thread_count, err))
        return false;
    source->rate = source->clip.info.rate;
    source->has_audio = source->clip.info.audio_stream_count > 0;
    add_clip_entries(source);
    return true;
}

void kf_frame_source_classify(kf_frame_source *source, const kf_frame_source *other)
{
    if (source->kind != KF_FRAMES_VIDEO || other->kind == KF_FRAMES_RENDER ||
        kf_get_file_type(source->target.path) != KF_FILE_UNSUPPORTED_IMAGE)
        return;
    const bool compares_bytes =
        other->target.kind == KF_TARGET_DIRECTORY ||
        (other->target.name && kf_is_same_format(source->target.path, other->target.path));
    source->is_decoded_as_image =
        !compares_bytes && kf_has_extension(source->target.path, KF_SECONDARY_PICTURE_EXTENSIONS);
    if (compares_bytes || source->is_decoded_as_image) {
        source->kind = KF_FRAMES_SINGLE_FILE;
        source->is_numbered = false;
    }
}

bool kf_frame_source_list_entries(kf_frame_source *source, bool may_be_absent,
                                  const char *const *skipped, int thread_count, kf_error *err)
{
    const kf_target *target = &source->target;
    const bool is_pattern = target->kind == KF_TARGET_PATTERN;
    if (target->kind == KF_TARGET_STDOUT)
        return kf_fail(err, KF_ERR_USAGE,
                       "-: a pipe cannot be compared; name a file or a directory");
    if (access(is_pattern ? target->directory : target->path, F_OK) != 0)
        return (may_be_absent && errno == ENOENT) || kf_fail_reading(err, target->path, errno);
    switch (source->kind) {
    case KF_FRAMES_FILES:
        return is_pattern ? list_pattern(source, err) : list_directory(source, skipped, err);
    case KF_FRAMES_HASHES:
        return list_hashes(source, err);
    case KF_FRAMES_SINGLE_FILE: {
        g_autofree char *name = g_path_get_basename(target->path);
        add_file_entry(source, name, KF_NO_NUMBER);
        return true;
    }
    default:
        return list_video(source, thread_count, err);
    }
}

static bool has_file(const kf_frame_source *source, const char *name)
{
    g_autofree char *path = kf_frame_source_get_path(source, name);
    return access(path, F_OK) == 0;
}

static bool can_contain(const kf_frame_source *source, const char *name)
{
    int64_t number = 0;
    return source->target.kind == KF_TARGET_DIRECTORY ||
           (source->target.kind == KF_TARGET_PATTERN &&
            kf_pattern_match(&source->target.pattern, name, &number));
}

static void select_single_entry(kf_frame_source *source, const char *name)
{
    g_array_set_size(source->entries, 0);
    source->is_numbered = false;
    source->skipped_file_count = 0;
    if (has_file(source, name))
        add_file_entry(source, name, KF_NO_NUMBER);
}

/* If `other` has no frame rate, its frames are distributed over the animation's duration. */
static bool open_as_animation(kf_frame_source *source, const kf_frame_source *other, kf_error *err)
{
    kf_clip_reader *clip = &source->clip;
    source->kind = KF_FRAMES_ANIMATION;
    if (!kf_clip_reader_open(clip, source->target.path, 1, err))
        return false;
    const double rate =
        other->rate.num ? (double)other->rate.num / other->rate.den
        : kf_frame_source_get_count(other) > clip->info.max_frame_count
            ? kf_frame_source_get_count(other) / kf_decimal_to_double(clip->info.seconds)
            : 0;
    if (rate > 0 && !kf_clip_reader_resample(clip, source->target.path, rate, err))
        return false;
    add_clip_entries(source);
    return true;
}

static bool is_animated(const kf_frame_source *source)
{
    kf_picture picture = { 0 };
    kf_error ignored_error; /* decoding reports the error later */
    const bool has_animation = kf_frame_source_get_count(source) > 0 &&
                               kf_picture_probe(&picture, source->target.path, &ignored_error) &&
                               picture.is_animated;
    kf_picture_release(&picture);
    return has_animation;
}

/* Returns the name that the single file of `source` has, or would have, in `other`. */
static char *find_counterpart_name(const kf_frame_source *source, const kf_frame_source *other,
                                   char **alternative)
{
    if (!other->file_names)
        return g_path_get_basename(source->target.path);
    const kf_counterpart counterpart =
        kf_find_counterpart(source->target.path, other->target.path, other->file_names);
    *alternative = counterpart.alternative;
    return counterpart.name;
}

static void pair_with_counterpart(kf_frame_source *source, kf_frame_source *other, const char *name,
                                  const char *alternative)
{
    const bool exists = kf_frame_source_get_count(source) > 0;
    kf_clip_reader_release(&source->clip);
    source->kind = KF_FRAMES_SINGLE_FILE;
    source->rate = (kf_rate){ 0 };
    source->is_numbered = false;
    g_array_set_size(source->entries, 0);
    if (exists)
        add_file_entry(source, name, KF_NO_NUMBER);
    select_single_entry(other, name);
    other->alternative_name = g_strdup(alternative);
}

bool kf_frame_source_resolve_entries(kf_frame_source *source, kf_frame_source *other, kf_error *err)
{
    if (source->skipped_file_count && other->target.kind == KF_TARGET_DIRECTORY)
        select_directory_entries(source, false);
    const bool is_video = source->kind == KF_FRAMES_VIDEO && other->file_names;
    if ((source->kind != KF_FRAMES_SINGLE_FILE && !is_video) ||
        other->kind == KF_FRAMES_SINGLE_FILE)
        return true;
    g_autofree char *alternative = nullptr;
    g_autofree char *name = find_counterpart_name(source, other, &alternative);
    if (is_video) {
        /* A directory of frames may also contain the video that was encoded from them. */
        g_autofree char *path = kf_frame_source_get_path(other, name);
        const bool has_named_files = !other->is_numbered || kf_frame_source_get_count(other) == 0;
        if (has_file(other, name) ? !kf_is_same_file(path, source->target.path)
                                  : has_named_files && other->skipped_file_count)
            pair_with_counterpart(source, other, name, alternative);
        return true;
    }
    const bool can_be_entry = can_contain(other, name);
    const bool compares_with_frames =
        !can_be_entry ||
        (other->is_numbered && kf_frame_source_get_count(other) > 0 && !has_file(other, name));
    if (compares_with_frames && is_animated(source))
        return open_as_animation(source, other, err);
    /* An animation whose frames are all equal is stored as a still image. */
    if (compares_with_frames && source->target.kind == KF_TARGET_ANIMATION &&
        kf_frame_source_is_sequence(other) && kf_frame_source_get_count(source) > 0 &&
        kf_frame_source_get_count(other) > 1)
        kf_frame_source_set_range(source, nullptr,
                                  (kf_range){ 0, kf_frame_source_get_count(other) - 1 });
    else if (can_be_entry)
        pair_with_counterpart(source, other, name, alternative);
    return true;
}

/* shot1.png and shot2.png may be unrelated screenshots, so numbering alone does not imply a
 * sequence. */
bool kf_frame_source_is_sequence(const kf_frame_source *source)
{
    return !kf_frame_source_has_files(source) ||
           (source->is_numbered && kf_frame_source_get_count(source) > 0 &&
            (source->target.kind == KF_TARGET_PATTERN ||
             g_str_has_prefix(kf_frame_source_get_entry(source, 0)->name, "frame_")));
}

bool kf_frame_source_is_contiguous(const kf_frame_source *source)
{
    bool is_contiguous = source->is_numbered;
    for (int i = 1; is_contiguous && i < kf_frame_source_get_count(source); i++)
        is_contiguous = kf_frame_source_get_entry(source, i)->number ==
                        kf_frame_source_get_entry(source, i - 1)->number + 1;
    return is_contiguous;
}

char *kf_frame_source_get_path(const kf_frame_source *source, const char *name)
{
    const kf_target *target = &source->target;
    if (source->kind != KF_FRAMES_FILES)
        return g_strdup(target->path);
    g_autofree char *parent = g_path_get_dirname(target->path);
    return g_build_filename(target->kind == KF_TARGET_DIRECTORY ? target->path : parent, name,
                            nullptr);
}

void kf_frame_source_list_files(const kf_frame_source *source, GPtrArray *paths)
{
    for (int i = 0; source->kind == KF_FRAMES_FILES && i < kf_frame_source_get_count(source); i++)
        g_ptr_array_add(
            paths, kf_frame_source_get_path(source, kf_frame_source_get_entry(source, i)->name));
    if (source->target.name)
        g_ptr_array_add(paths, g_strdup(source->target.path));
}

#include "run/build_stamp.h"

#include "fs/sequence_files.h"
#include "util/file.h"
#include "util/limits.h"
#include "util/path.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAMP_DIRECTORY ".kfade-records"
#define STAMP_HEADER "kfade-record 1"

/* Runs with separate --frames may share a sequence. */
static char *get_stamp_path(const kf_plan *plan)
{
    const kf_target *target = &plan->target;
    const kf_range requested = plan->job->frame_range;
    g_autofree char *name = kf_target_get_frame_name(target, 0);
    g_autofree char *key = target->name ? g_strdup(name)
                                        : g_strdup_printf("%s/%" PRId64 "-%" PRId64, name,
                                                          requested.first, requested.last);
    const kf_digest digest = kf_digest_text(key);
    return g_build_filename(target->directory, STAMP_DIRECTORY, digest.hex, nullptr);
}

static bool append_file_digest(GString *text, const char *path)
{
    kf_digest digest;
    if (strcmp(path, "-") == 0 || !kf_digest_file(path, &digest))
        return false;
    g_string_append(text, digest.hex);
    return true;
}

/* Appends the slide properties that file contents do not cover. Directory names are omitted, so a
 * tree may be moved. */
static void append_slide(GString *text, const kf_input *input)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    if (input->ops->list_files)
        input->ops->list_files(input, files);
    g_string_append_printf(text, "\nslide %d %u", (int)input->playback, files->len);
}

static bool append_text(GString *text, kf_text_block block, GPtrArray *font_paths)
{
    kf_error ignored; /* planning reports it */
    g_string_append_printf(text, "\ntext %zu:%s", strlen(block.text), block.text);
    const bool ok = kf_text_block_list_font_files(&block, font_paths, &ignored);
    kf_text_block_release(&block);
    return ok;
}

/* Appends each text with its placeholders expanded, and the fonts that the texts resolve to. */
static bool append_texts(GString *text, const kf_plan *plan)
{
    g_autoptr(GPtrArray) font_paths = g_ptr_array_new_with_free_func(g_free);
    bool ok = true;
    for (int i = 0; ok && i < plan->input_count; i++)
        ok = plan->inputs[i].slide.path ||
             append_text(text, kf_text_block_create(plan->job, &plan->inputs[i], nullptr),
                         font_paths);
    for (int i = 0; ok && i < plan->overlays.list.count; i++)
        ok = plan->overlays.list.items[i].kind == KF_OVERLAY_IMAGE ||
             append_text(text, kf_overlay_set_create_text(&plan->overlays, i), font_paths);
    for (guint i = 0; ok && i < font_paths->len; i++)
        ok = append_file_digest(text, font_paths->pdata[i]);
    return ok;
}

bool kf_build_stamp_begin(kf_build_stamp *stamp, const kf_plan *plan, const char *options)
{
    if (!plan->job->out || !plan->target.directory)
        return false;
    g_autoptr(GString) text = g_string_new(nullptr);
    g_string_printf(text, KF_VERSION " %s\n%s\n", kf_path_get_extension(plan->target.path),
                    options);
    for (guint i = 0; i < plan->files->len; i++) {
        if (!append_file_digest(text, plan->files->pdata[i]))
            return false;
    }
    for (int i = 0; i < plan->input_count; i++)
        append_slide(text, &plan->inputs[i]);
    if (!append_texts(text, plan))
        return false;
    *stamp = (kf_build_stamp){ .job = kf_digest_text(text->str) };
    return true;
}

/* Hashes the staged files, or the committed ones if `staging` is null. */
static bool digest_output(kf_build_stamp *stamp, const kf_target *target, const kf_staging *staging)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    stamp->output = (kf_digest){ "" };
    for (int64_t index = stamp->frames.first; index <= stamp->frames.last; index++) {
        g_autofree char *name = kf_target_get_frame_name(target, index);
        g_autofree char *path =
            staging ? kf_staging_get_path(staging, name) : kf_target_get_frame_path(target, index);
        g_string_assign(text, stamp->output.hex);
        if (!append_file_digest(text, path))
            return false;
        stamp->output = kf_digest_text(text->str);
    }
    return true;
}

bool kf_build_stamp_finish(kf_build_stamp *stamp, const kf_plan *plan, const kf_staging *staging)
{
    if (kf_target_is_sequence(&plan->target)) {
        stamp->frames = plan->range;
        stamp->is_whole = kf_range_get_count(plan->range) == plan->timeline.frame_count;
    }
    return digest_output(stamp, &plan->target, staging);
}

static char *format_stamp(const kf_build_stamp *stamp)
{
    return g_strdup_printf(STAMP_HEADER "\njob %s\nframes %" PRId64 " %" PRId64 " %d\noutput %s\n",
                           stamp->job.hex, stamp->frames.first, stamp->frames.last, stamp->is_whole,
                           stamp->output.hex);
}

bool kf_build_stamp_parse_frames(const char *text, kf_build_stamp *stamp)
{
    enum { FIRST = 5, LAST, WHOLE, WORD_COUNT };
    g_auto(GStrv) words = g_strsplit_set(text, " \n", WORD_COUNT + 1);
    if (g_strv_length(words) <= WORD_COUNT)
        return false;
    stamp->is_whole = strcmp(words[WHOLE], "1") == 0;
    return kf_parse_unsigned(words[FIRST], KF_MAX_FRAMES, &stamp->frames.first) &&
           kf_parse_unsigned(words[LAST], KF_MAX_FRAMES, &stamp->frames.last) &&
           stamp->frames.first <= stamp->frames.last;
}

static bool has_stale_frames(const kf_build_stamp *stamp, const kf_target *target)
{
    g_autoptr(GPtrArray) stale = stamp->is_whole && kf_target_is_sequence(target)
                                     ? kf_sequence_list_stale(target, stamp->frames.last)
                                     : nullptr;
    return stale && stale->len > 0;
}

/* The stored text must equal the stamp of the current inputs and output. */
bool kf_build_stamp_is_current(const kf_build_stamp *stamp, const kf_plan *plan)
{
    enum { MAX_SIZE = 255 };
    g_autofree char *path = get_stamp_path(plan);
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    char stored[MAX_SIZE + 1] = "";
    const ssize_t read_size = read(fd, stored, MAX_SIZE);
    close(fd);
    kf_build_stamp current = *stamp;
    if (read_size <= 0 || !strstr(stored, current.job.hex) ||
        !kf_build_stamp_parse_frames(stored, &current) ||
        !digest_output(&current, &plan->target, nullptr))
        return false;
    g_autofree char *expected = format_stamp(&current);
    return strcmp(stored, expected) == 0 && !has_stale_frames(&current, &plan->target);
}

int kf_build_stamp_store(const kf_build_stamp *stamp, const kf_plan *plan)
{
    g_autofree char *path = get_stamp_path(plan);
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *text = format_stamp(stamp);
    if (mkdir(directory, ACCESSPERMS) != 0 && errno != EEXIST)
        return errno;
    unlink(path); /* it may be a link, or belong to another user */
    return kf_file_write(path, text, strlen(text));
}

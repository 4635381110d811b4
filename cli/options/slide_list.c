#include "cli/options/slide_list.h"

#include "cli/options/line_tokenizer.h"
#include "source/mask.h"
#include "util/file.h"
#include "util/line_reader.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

typedef struct list_reader {
    kf_slide_list *list;
    kf_settings *settings;
    const char *directory; /* the base of relative paths */
} list_reader;

static const char *copy_string(const list_reader *reader, const char *text)
{
    return text ? g_string_chunk_insert(reader->list->strings, text) : nullptr;
}

static char *resolve_path(const list_reader *reader, const char *path)
{
    /* A bare "-" would be standard input. */
    const bool is_resolved =
        g_path_is_absolute(path) || (!strcmp(reader->directory, ".") && strcmp(path, "-") != 0);
    return is_resolved ? g_strdup(path) : g_build_filename(reader->directory, path, nullptr);
}

/* A path with % may be a sequence pattern, which its source validates. */
static bool store_resolved_path(const list_reader *reader, const char **path, kf_error *err)
{
    g_autofree char *resolved = resolve_path(reader, *path);
    *path = copy_string(reader, resolved);
    return strchr(resolved, '%') || access(resolved, F_OK) == 0 ||
           kf_fail_reading(err, resolved, errno);
}

static bool store_overlay_contents(const list_reader *reader, kf_overlay_list overlays,
                                   kf_error *err)
{
    for (int i = 0; i < overlays.count; i++) {
        const char **content = &overlays.items[i].content;
        if (overlays.items[i].kind != KF_OVERLAY_IMAGE)
            *content = copy_string(reader, *content);
        else if (!store_resolved_path(reader, content, err))
            return false;
    }
    return true;
}

static bool check_line(const kf_args *args, const char *line, kf_error *err)
{
    for (int i = 0; i < KF_OPTION_COUNT; i++) {
        if (args->values[i] && !kf_options[i].is_slide_option)
            return kf_fail(err, KF_ERR_USAGE,
                           "--%s: applies to the whole video; move it to the command line",
                           kf_options[i].name);
    }
    const guint input_count = args->operands->len - 1;
    if (input_count > 1)
        return kf_fail(err, KF_ERR_USAGE,
                       "%s: no such file, and a slide has one input; check the name, and "
                       "quote it if options follow",
                       line);
    const bool has_title = kf_args_get_value(args, "title");
    return (input_count == 1) != has_title ||
           kf_fail(err, KF_ERR_USAGE, "%s; give each line a file or a --title",
                   has_title ? "has both a file and --title, where --caption puts text on an image"
                             : "has no input");
}

static bool apply_line(const list_reader *reader, const kf_args *args, kf_slide *slide,
                       kf_error *err)
{
    kf_settings line_settings = { .time_base = reader->settings->time_base,
                                  .job = { .defaults = *slide,
                                           .timing = { .seconds = KF_UNSET } } };
    kf_transition *transition = &line_settings.job.defaults.transition;
    if (kf_args_get_value(args, "crossfade") || kf_args_get_value(args, "dip"))
        transition->crossfade = transition->dip = KF_UNSET;
    const bool is_valid = kf_args_apply(args, &line_settings, err);
    g_ptr_array_add(reader->list->overlay_arrays, line_settings.job.overlays.items);
    if (!is_valid || !store_overlay_contents(reader, line_settings.job.overlays, err))
        return false;
    line_settings.job.defaults.overlays = line_settings.job.overlays;
    reader->settings->has_frame_times |= line_settings.has_frame_times;
    if (line_settings.job.timing.seconds == KF_DURATION_FROM_AUDIO)
        return kf_fail(err, KF_ERR_USAGE,
                       "--seconds audio: applies to the whole video; move it to the command line");
    *slide = line_settings.job.defaults;
    slide->seconds = line_settings.job.timing.seconds;
    slide->volume = line_settings.job.audio.volume;
    const char *const *narrations = line_settings.job.audio.paths;
    if (narrations && narrations[1])
        return kf_fail(err, KF_ERR_USAGE,
                       "--audio: is given twice, and a slide has one narration; give one file");
    slide->narration = narrations ? narrations[0] : nullptr;
    if (slide->narration && !store_resolved_path(reader, &slide->narration, err))
        return false;
    slide->path = args->operands->pdata[0];
    slide->title = copy_string(reader, slide->title);
    /* The default caption does not apply to title cards. */
    slide->caption = slide->path || kf_args_get_value(args, "caption")
                         ? copy_string(reader, slide->caption)
                         : nullptr;
    const char **wipe = &slide->transition.wipe;
    *wipe = copy_string(reader, *wipe);
    return (!slide->path || store_resolved_path(reader, &slide->path, err)) &&
           (!*wipe || !kf_args_get_value(args, "wipe") || !kf_wipe_is_image_file(*wipe) ||
            store_resolved_path(reader, wipe, err));
}

static bool parse_slide_line(const list_reader *reader, const char *line, kf_error *err)
{
    kf_slide slide = reader->settings->job.defaults;
    slide.title = nullptr;
    g_autofree char *as_path = resolve_path(reader, line);
    if (access(as_path, F_OK) == 0) {
        slide.path = copy_string(reader, as_path);
    } else if (kf_line_is_comment(line, reader->directory)) {
        return true;
    } else {
        g_auto(GStrv) argv = nullptr;
        kf_args args = { 0 };
        const bool ok = kf_tokenize_line(line, reader->directory, &argv, err) &&
                        kf_args_read(&args, KF_RENDER, argv, err) && check_line(&args, line, err) &&
                        apply_line(reader, &args, &slide, err);
        kf_args_release(&args);
        if (!ok)
            return false;
    }
    g_array_append_val(reader->list->slides, slide);
    return true;
}

bool kf_slide_list_parse(kf_slide_list *list, GBytes *text, kf_settings *settings, kf_error *err)
{
    kf_job *job = &settings->job;
    *list = (kf_slide_list){ g_array_new(FALSE, FALSE, sizeof(kf_slide)),
                             g_string_chunk_new(BUFSIZ), g_ptr_array_new_with_free_func(g_free) };
    const char *name = kf_get_input_name(job->slide_list);
    /* Paths from a pipe are relative to the working directory. */
    g_autofree char *directory = g_file_test(job->slide_list, G_FILE_TEST_IS_REGULAR)
                                     ? g_path_get_dirname(job->slide_list)
                                     : g_strdup(".");
    const list_reader reader = { list, settings, directory };
    kf_line_reader lines;
    if (!kf_line_reader_open(&lines, text, name, err))
        return false;
    for (;;) {
        g_autofree char *line = kf_line_reader_next(&lines);
        if (!line)
            break;
        if (!parse_slide_line(&reader, line, err))
            return kf_fail(err, err->status, "%s:%d: %s", name, lines.line_number, err->message);
    }
    job->list_slides = (const void *)list->slides->data;
    job->list_slide_count = (int)list->slides->len;
    return job->list_slide_count ||
           kf_fail(err, KF_ERR_INPUT, "%s: contains no slides; write one on each line", name);
}

void kf_slide_list_release(kf_slide_list *list)
{
    g_clear_pointer(&list->slides, g_array_unref);
    g_clear_pointer(&list->overlay_arrays, g_ptr_array_unref);
    g_clear_pointer(&list->strings, g_string_chunk_free);
}

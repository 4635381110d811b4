#include "cli/console/print.h"

#include "cli/console/console.h"
#include "cli/console/help.h"
#include "cli/console/result_json.h"
#include "util/string_utils.h"

#include <errno.h>
#include <inttypes.h>

static char *describe_output(const kf_job_result *result)
{
    return g_strdup_printf("%s: %" PRId64 " frame%s, %dx%d, %.6g s at %.5g fps",
                           result->target_path, result->frame_count,
                           kf_get_plural_suffix(result->frame_count), result->frame_size.width,
                           result->frame_size.height, result->seconds, result->fps);
}

static void append_ramp(GString *text, const kf_ramp_info *ramp, double fps)
{
    if (ramp->frame_count > 0)
        g_string_append_printf(text, "  %9s %6.3f", ramp->kind, (double)ramp->frame_count / fps);
    else
        g_string_append_printf(text, "  %16s", "-");
}

static void append_slide_option(GString *text, const char *name, const char *value)
{
    g_autofree char *quoted = value ? kf_shell_quote(value) : nullptr;
    if (quoted)
        g_string_append_printf(text, "%s--%s %s", text->len ? " " : "", name, quoted);
}

static void append_timeline(GString *text, const kf_job_result *result)
{
    g_autofree char *description = describe_output(result);
    kf_append_line(text, "%s", description);
    kf_append_line(text, "%9s  %16s  %8s  %16s  %s", "start", "in", "hold", "out", "picture");
    for (guint i = 0; i < result->slides->len; i++) {
        const kf_slide_info *slide = &g_array_index(result->slides, kf_slide_info, i);
        g_autoptr(GString) arguments = g_string_new(slide->path);
        if (slide->page)
            g_string_append_printf(arguments, " --page %d", slide->page);
        append_slide_option(arguments, "title", slide->title);
        append_slide_option(arguments, "motion", slide->motion);
        append_slide_option(arguments, "caption", slide->caption);
        append_slide_option(arguments, "wipe", slide->in.wipe);
        g_string_append_printf(text, "%9.3f", (double)slide->first_frame / result->fps);
        append_ramp(text, &slide->in, result->fps);
        g_string_append_printf(text, "  %8.3f", (double)slide->hold_frame_count / result->fps);
        append_ramp(text, &slide->out, result->fps);
        kf_append_line(text, "  %s", arguments->str);
    }
}

static void append_overlays(GString *text, const kf_job_result *result)
{
    for (guint i = 0; i < result->overlays->len; i++) {
        const kf_overlay_info *overlay = &g_array_index(result->overlays, kf_overlay_info, i);
        g_autoptr(GString) option = g_string_new(nullptr);
        append_slide_option(option, "overlay", overlay->path);
        append_slide_option(option, "text", overlay->text);
        kf_append_line(text, "%.3f-%.3f s: %s", (double)overlay->first_frame / result->fps,
                       (double)(overlay->first_frame + overlay->frame_count) / result->fps,
                       option->str);
    }
}

/* Consecutive chunks with the same action share a line. */
static void append_chunks(GString *text, const GArray *chunks)
{
    const kf_chunk_info *first = (const void *)chunks->data, *end = first + chunks->len;
    for (const kf_chunk_info *last = first; last < end; last++) {
        if (last + 1 < end && last[1].action == last->action)
            continue;
        kf_append_line(text, "frames %" PRId64 "-%" PRId64 ": %s", first->first_frame,
                       last->first_frame + last->frame_count - 1,
                       kf_get_stream_action_name(last->action));
        first = last + 1;
    }
}

static void append_streams(GString *text, const GArray *streams)
{
    for (guint i = 0; i < streams->len; i++) {
        const kf_stream_mapping *stream = &g_array_index(streams, kf_stream_mapping, i);
        g_autofree char *destination =
            stream->output_track ? g_strdup_printf(" to track %d", stream->output_track) : nullptr;
        kf_append_line(text, "input %d %s%s%s: %s%s%s%s", stream->input_index,
                       kf_get_stream_kind_name(stream->kind), stream->name ? " " : "",
                       stream->name ? stream->name : "", kf_get_stream_action_name(stream->action),
                       destination ? destination : "", stream->reason ? ", because " : "",
                       stream->reason ? stream->reason : "");
    }
}

static char *format_plan(const kf_job_result *result)
{
    GString *text = g_string_new(nullptr);
    if (result->slides)
        append_timeline(text, result);
    if (result->overlays)
        append_overlays(text, result);
    if (result->streams) {
        append_streams(text, result->streams);
        append_chunks(text, result->chunks);
    }
    return g_string_free(text, false);
}

static void append_check(GString *text, const kf_check_result *check, const char *prefix)
{
    for (guint i = 0; i < check->summary_lines->len; i++)
        kf_append_line(text, "%s%s", i ? "  " : prefix,
                       (const char *)check->summary_lines->pdata[i]);
    if (check->report_path)
        kf_append_line(text, "  report: %s", check->report_path);
    if (check->is_updated)
        kf_append_line(text, "  the golden is updated");
}

static void append_statistics(GString *text, const kf_job_result *result)
{
    g_autofree char *description = describe_output(result);
    g_autofree char *size = g_format_size((guint64)MAX(result->output_size, 0));
    g_autoptr(GString) details = g_string_new(size);
    g_string_replace(details, "\u00a0", " ", 0);
    if (result->copied_frame_count != KF_UNSET)
        g_string_append_printf(details, ", %" PRId64 " frames copied", result->copied_frame_count);
    kf_append_line(text, "%s, %s, in %.2f s", description, details->str,
                   kf_job_result_get_elapsed_seconds(result));
}

static char *format_summary(const kf_job_result *result, const char *prefix)
{
    GString *text = g_string_new(nullptr);
    const kf_error *error = &result->error;
    if (error->status <= KF_DIFFERENT || result->check.has_unreadable_frames)
        append_check(text, &result->check, prefix);
    if (error->status > KF_DIFFERENT)
        kf_append_line(text, "%s: %s%s", program_invocation_short_name,
                       g_str_has_prefix(error->message, prefix) ? "" : prefix, error->message);
    else if (result->skip_reason != KF_NOT_SKIPPED)
        kf_append_line(text, "%s: skipped, as %s", result->target_path,
                       result->skip_reason == KF_SKIP_UNCHANGED ? "nothing has changed"
                                                                : "it exists");
    else if (!result->check.json && !result->slides)
        append_statistics(text, result);
    return g_string_free(text, false);
}

kf_result_text kf_format_job_result(kf_job_result *result, bool as_json, const char *job_label,
                                    bool labels_notes)
{
    g_autofree char *prefix = job_label ? g_strconcat(job_label, ": ", nullptr) : g_strdup("");
    GString *notes = g_string_new(nullptr);
    for (guint i = 0; i < result->notes->len; i++)
        kf_append_line(notes, "%s: %snote: %s", program_invocation_short_name,
                       labels_notes ? prefix : "", (const char *)result->notes->pdata[i]);
    const kf_result_text text = { .status = result->error.status,
                                  .is_skipped = result->skip_reason != KF_NOT_SKIPPED,
                                  .is_planned = result->slides != nullptr,
                                  .data = as_json ? kf_format_result_json(result, job_label)
                                                  : format_plan(result),
                                  .notes = g_string_free(notes, false),
                                  .summary = format_summary(result, prefix) };
    kf_job_result_release(result);
    return text;
}

void kf_result_text_release(kf_result_text *text)
{
    g_free(text->data);
    g_free(text->notes);
    g_free(text->summary);
}

kf_status kf_print_job_result(kf_job_result *result, const kf_settings *settings)
{
    kf_result_text text = kf_format_job_result(result, settings->json, nullptr, false);
    kf_write_stdout(text.data);
    if (!settings->quiet && text.status <= KF_DIFFERENT)
        kf_write_stderr(text.notes);
    if (!settings->quiet || text.status != KF_OK)
        kf_write_stderr(text.summary);
    kf_progress_erase();
    kf_result_text_release(&text);
    return text.status;
}

static void print_version(kf_program program)
{
    g_autofree char *line = g_strdup_printf("%s %s\n", kf_get_program_name(program), KF_VERSION);
    kf_write_stdout(line);
}

bool kf_print_help_or_version(kf_program program, const kf_settings *settings)
{
    if (settings->help)
        kf_print_help(program);
    else if (settings->version)
        print_version(program);
    return settings->help || settings->version;
}

int kf_get_exit_status(kf_status status)
{
    if (!kf_has_stdout_error())
        return (int)status;
    kf_log_warning("standard output: cannot write; check the redirection");
    return KF_ERR_OUTPUT;
}

#include "cli/batch/job_list.h"

#include "cli/options/line_tokenizer.h"
#include "cli/options/spreadsheet.h"
#include "plan/previous_outputs.h"
#include "util/file.h"
#include "util/line_reader.h"

#include <string.h>

bool kf_job_list_split(kf_job_list *list, const kf_args *defaults, GBytes *text, const char *file,
                       kf_error *err)
{
    *list = (kf_job_list){ .defaults = defaults,
                           .file = file,
                           .texts = g_ptr_array_new_with_free_func(g_free),
                           .line_numbers = g_array_new(FALSE, FALSE, sizeof(int)) };
    kf_line_reader lines;
    if (!kf_line_reader_open(&lines, text, file, err))
        return false;
    for (char *line; (line = kf_line_reader_next(&lines));) {
        if (kf_line_is_comment(line, ".")) {
            g_free(line);
            continue;
        }
        g_ptr_array_add(list->texts, line);
        g_array_append_val(list->line_numbers, lines.line_number);
    }
    return true;
}

static bool scan_each_inputs(kf_job_list *list, const kf_job *job, kf_error *err)
{
    if (!job->inputs[0])
        return kf_fail(err, KF_ERR_USAGE,
                       "--each: no input was given; specify files or a directory");
    list->notes = g_ptr_array_new_with_free_func(g_free);
    list->texts = g_ptr_array_new_with_free_func(g_free);
    list->directories = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) entries = kf_scan_list_create();
    for (const char *const *input = job->inputs; *input; input++) {
        if (!kf_scan_input(*input, &job->scan, entries, list->notes, err))
            return false;
    }
    kf_skip_previous_outputs(entries, 0, job, true, list->notes);
    for (guint i = 0; i < entries->len; i++) {
        g_ptr_array_add(list->texts, g_strdup(kf_scan_list_get(entries, i)->path));
        g_ptr_array_add(list->directories, g_strdup(kf_scan_list_get(entries, i)->dir));
    }
    return true;
}

bool kf_job_list_read(kf_job_list *list, const kf_args *args, const kf_settings *settings,
                      kf_error *err)
{
    const char *const *inputs = settings->job.inputs;
    *list = (kf_job_list){ .defaults = args };
    if (settings->each)
        return scan_each_inputs(list, &settings->job, err);
    if (inputs[0])
        return kf_fail(err, KF_ERR_USAGE, "%s: with --batch, specify inputs on the job lines",
                       inputs[0]);
    const char *name = kf_get_input_name(settings->batch);
    g_autoptr(GBytes) text = kf_file_read(settings->batch, err);
    if (!text || !kf_check_not_spreadsheet(text, name, err) ||
        !kf_job_list_split(list, args, text, name, err))
        return false;
    /* An empty pipe is valid, as a cluster node's share may be empty. An empty file is an error. */
    return list->texts->len || strcmp(settings->batch, "-") == 0 ||
           !g_file_test(name, G_FILE_TEST_IS_REGULAR) ||
           kf_fail(err, KF_ERR_INPUT,
                   "%s: contains no jobs; write one on each line, or pipe a list that may be empty "
                   "to --batch -",
                   name);
}

void kf_job_list_release(kf_job_list *list)
{
    g_clear_pointer(&list->texts, g_ptr_array_unref);
    g_clear_pointer(&list->line_numbers, g_array_unref);
    g_clear_pointer(&list->directories, g_ptr_array_unref);
    g_clear_pointer(&list->notes, g_ptr_array_unref);
}

static bool parse_job_line(const char *line, kf_request *request, kf_error *err)
{
    if (!kf_tokenize_line(line, ".", &request->argv, err))
        return false;
    g_autofree char *first = g_path_get_basename(request->argv[0]);
    const bool starts_with_program_name = strcmp(first, kf_get_program_name(KF_RENDER)) == 0;
    if (!kf_args_read(&request->args, KF_RENDER, request->argv + starts_with_program_name, err))
        return false;
    for (int i = 0; i < KF_OPTION_COUNT; i++) {
        if (request->args.values[i] && kf_options[i].is_global)
            return kf_fail(err, KF_ERR_USAGE,
                           "--%s: applies to the whole batch; move it to the command line",
                           kf_options[i].name);
    }
    return true;
}

bool kf_job_list_get_request(const kf_job_list *list, guint index, kf_request *request,
                             kf_error *err)
{
    char *text = list->texts->pdata[index];
    char end_of_options[] = "--";
    *request = (kf_request){ 0 };
    if (list->file ? !parse_job_line(text, request, err)
                   : !kf_args_read(&request->args, KF_RENDER,
                                   (char *[]){ end_of_options, text, nullptr }, err))
        return false;
    kf_args_inherit(&request->args, list->defaults);
    if (!kf_request_resolve(request, list->file ? "." : list->directories->pdata[index], err))
        return false;
    /* With --each, the subdirectories of a sequence are separate jobs. */
    request->settings.job.scan.recursive &= list->file != nullptr;
    return true;
}

char *kf_job_list_get_label(const kf_job_list *list, guint index)
{
    if (!list->file)
        return g_strdup(list->texts->pdata[index]);
    return g_strdup_printf("%s:%d", list->file, g_array_index(list->line_numbers, int, index));
}

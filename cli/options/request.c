#include "cli/options/request.h"

#include "plan/plan.h"
#include "util/file.h"
#include "util/path.h"

#include <string.h>
#include <unistd.h>

static bool check_required_options(const kf_request *request, kf_error *err)
{
    const kf_job *job = &request->settings.job;
    if (!job->inputs[0] && !job->defaults.title && !job->end_title && !job->slide_list)
        return kf_fail(err, KF_ERR_USAGE,
                       "no input was given; try: kfade-render in.png --out fade.mp4");
    if (!job->out && !job->golden)
        return kf_fail(err, KF_ERR_USAGE, "no output was given; add --out fade.mp4, or see --help");
    for (int i = 0; i < KF_OPTION_COUNT && !job->golden; i++) {
        if (request->args.values[i] && kf_options[i].requires_golden)
            return kf_fail(err, KF_ERR_USAGE, "--%s: is for golden checks; add --check GOLDEN",
                           kf_options[i].name);
    }
    return true;
}

static bool check_pipes(const kf_settings *settings, bool in_batch, kf_error *err)
{
    const kf_job *job = &settings->job;
    const bool writes_pipe = g_strcmp0(job->out, "-") == 0 && !job->dry_run;
    int stdin_count = g_strcmp0(job->slide_list, "-") == 0;
    for (const char *const *input = job->inputs; *input; input++)
        stdin_count += strcmp(*input, "-") == 0;
    for (int i = 0; i < job->overlays.count; i++)
        stdin_count += job->overlays.items[i].kind == KF_OVERLAY_IMAGE &&
                       strcmp(job->overlays.items[i].content, "-") == 0;
    if (in_batch && (stdin_count || writes_pipe))
        return kf_fail(err, KF_ERR_USAGE, "-: jobs of a batch cannot share a pipe; name a file");
    if (stdin_count > 1)
        return kf_fail(err, KF_ERR_USAGE,
                       "-: standard input can supply only one image; give it once");
    if (writes_pipe && settings->json)
        return kf_fail(err, KF_ERR_USAGE,
                       "--json and --out -: both need standard output; give one");
    if (writes_pipe && isatty(STDOUT_FILENO))
        return kf_fail(err, KF_ERR_USAGE, "--out -: standard output is a terminal; redirect it");
    return true;
}

/* Reads *slide_text only once, because it may be a pipe. */
static bool parse_request(kf_request *request, kf_batch_names names, GBytes **slide_text,
                          kf_error *err)
{
    kf_settings *settings = &request->settings;
    kf_slide_list_release(&request->slides);
    kf_settings_release(settings);
    if (!kf_args_resolve(&request->args, settings, err) || !check_required_options(request, err) ||
        !check_pipes(settings, names.dir != nullptr, err))
        return false;
    settings->job.batch_names = names;
    if (!settings->job.slide_list)
        return true;
    if (!*slide_text)
        *slide_text = kf_file_read(settings->job.slide_list, err);
    return *slide_text && kf_slide_list_parse(&request->slides, *slide_text, settings, err);
}

bool kf_request_resolve(kf_request *request, const char *dir, kf_error *err)
{
    const bool in_batch = dir != nullptr;
    kf_args *args = &request->args;
    const char *first =
        args->operands->pdata[0] ? args->operands->pdata[0] : kf_args_get_value(args, "slides");
    request->name = in_batch ? kf_path_get_stem(first ? first : "title") : nullptr;
    const kf_batch_names names = { request->name, dir };
    g_autoptr(GBytes) slide_text = nullptr;
    if ((in_batch && !kf_args_expand_placeholders(args, names, err)) ||
        !parse_request(request, names, &slide_text, err))
        return false;
    if (!request->settings.has_frame_times)
        return true;
    /* Times such as 12f need the output's rate, which the job without them determines. */
    args->time_base = kf_find_output_rate(&request->settings.job);
    return parse_request(request, names, &slide_text, err);
}

void kf_request_release(kf_request *request)
{
    kf_args_release(&request->args);
    g_strfreev(request->argv);
    g_free(request->name);
    kf_slide_list_release(&request->slides);
    kf_settings_release(&request->settings);
}

/* Serialises the options for the build stamp. Files are hashed by content, so a path contributes
 * only its basename, which may be a keyword or a font name. The output path selects the stamp file
 * instead. */
static char *serialize_options(const kf_args *args)
{
    GString *text = g_string_new(nullptr);
    g_autoptr(GArray) arguments = kf_args_list_arguments(args);
    for (guint i = 0; i < arguments->len; i++) {
        const kf_argument argument = g_array_index(arguments, kf_argument, i);
        const kf_option *option = argument.option;
        if (option->is_run_control || option->is_global ||
            option->repetition == KF_REPEAT_FORBIDDEN)
            continue;
        const char *slash = option->type == &kf_type_path ? strrchr(argument.value, '/') : nullptr;
        const char *basename = slash ? slash + 1 : argument.value;
        g_string_append_printf(text, "--%s %zu:%s ", option->name, strlen(basename), basename);
    }
    return g_string_free(text, FALSE);
}

void kf_request_run(const kf_request *request, kf_engine *engine, kf_job_result *result)
{
    const kf_job *job = &request->settings.job;
    g_autofree char *command = kf_args_format_command(&request->args, KF_RENDER, job->batch_names);
    g_autofree char *options = serialize_options(&request->args);
    kf_run_job(engine, job, (kf_job_text){ command, options }, result);
}

#include "cli/batch/batch.h"
#include "cli/console/console.h"
#include "cli/console/mesa_settings.h"
#include "cli/console/print.h"
#include "cli/console/process.h"
#include "cli/console/resource_limits.h"
#include "cli/console/signals.h"
#include "cli/options/request.h"
#include "compare/input/report_files.h"

static void show_progress(void *, double fraction)
{
    kf_progress_show(fraction, nullptr);
}

static void run_single_job(kf_request *request, kf_job_result *result)
{
    if (!kf_request_resolve(request, nullptr, &result->error))
        return;
    const int core_count = kf_check_resource_limits(&(int){ 1 }, &result->error);
    if (core_count == 0)
        return;
    const kf_settings *settings = &request->settings;
    kf_engine engine = { .thread_count = core_count,
                         .on_start = kf_mesa_configure,
                         .on_progress = show_progress };

    kf_signals_watch();
    if (!settings->quiet)
        kf_progress_start();
    kf_request_run(request, &engine, result);
    kf_engine_release(&engine);
}

static kf_status run_command(kf_request *request, char **argv)
{
    const kf_settings *settings = &request->settings;
    kf_error err;
    if (!kf_args_read(&request->args, KF_RENDER, argv, &err) ||
        !kf_args_resolve(&request->args, &request->settings, &err)) {
        kf_log_warning("%s", err.message);
        return err.status;
    }
    if (kf_print_help_or_version(KF_RENDER, settings))
        return KF_OK;
    if (settings->each || settings->batch)
        return kf_batch_run(&request->args, settings);
    kf_job_result result;
    kf_job_result_init(&result);
    run_single_job(request, &result);
    return kf_print_job_result(&result, settings);
}

int main(int argc, char **argv)
{
    g_set_prgname(argv[0]);
    kf_signals_init();
    kf_tune_process();
    kf_request request = { 0 };
    const kf_status status = run_command(&request, argv + (argc > 0));
    if (status != KF_OK && !request.settings.job.dry_run)
        kf_remove_passing_report(kf_args_get_value(&request.args, "report"));
    kf_request_release(&request);
    return kf_get_exit_status(status);
}

#include "cli/console/console.h"
#include "cli/console/print.h"
#include "cli/console/process.h"
#include "cli/console/resource_limits.h"
#include "cli/console/signals.h"
#include "cli/options/args.h"
#include "compare/engine/compare.h"
#include "compare/input/report_files.h"

static kf_status run_command(kf_args *args, char **argv)
{
    kf_settings settings;
    kf_error err;
    if (!kf_args_read(args, KF_COMPARE, argv, &err) || !kf_args_resolve(args, &settings, &err)) {
        kf_log_warning("%s", err.message);
        return err.status;
    }
    if (kf_print_help_or_version(KF_COMPARE, &settings))
        return KF_OK;
    const char *const *paths = settings.job.inputs;
    if (!paths[0] || !paths[1] || paths[2]) {
        kf_log_warning("two paths are required; try: kfade-compare EXPECTED ACTUAL");
        return KF_ERR_USAGE;
    }
    kf_job_result result;
    kf_job_result_init(&result);
    const int core_count = kf_check_resource_limits(&(int){ 1 }, &result.error);
    if (core_count == 0)
        return kf_print_job_result(&result, &settings);
    kf_signals_watch();
    g_autofree char *command = kf_args_format_command(args, KF_COMPARE, (kf_batch_names){ 0 });
    kf_run_compare(paths[0], paths[1], &settings.job.check, command, core_count, &result);
    return kf_print_job_result(&result, &settings);
}

int main(int argc, char **argv)
{
    kf_tune_process();
    g_set_prgname(argv[0]);
    kf_signals_init();
    kf_args args;
    const kf_status status = run_command(&args, argv + (argc > 0));
    if (status != KF_OK)
        kf_remove_passing_report(kf_args_get_value(&args, "report"));
    kf_args_release(&args);
    return kf_get_exit_status(status);
}

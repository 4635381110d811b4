#include "cli/batch/batch.h"

#include "cli/batch/validate.h"
#include "cli/batch/worker.h"
#include "cli/console/console.h"
#include "cli/console/print.h"
#include "cli/console/resource_limits.h"
#include "cli/console/signals.h"
#include "util/cpu_count.h"
#include "util/string_utils.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

typedef struct batch {
    const kf_job_list *list;
    const kf_settings *settings;
    int core_count, worker_count;
    kf_worker *workers;
    struct pollfd *poll_fds; /* one for each worker, then the signalfd */
    guint started_count, ended_count, skipped_count;
    guint failed_count, planned_count;
    GString *summary;
    GString *rendered; /* a line for each job that was rendered */
    kf_status status;
} batch;

static void end_job(batch *state, kf_result_text *text)
{
    state->ended_count++;
    state->skipped_count += text->is_skipped;
    state->status = MAX(state->status, text->status);
    if (text->status != KF_OK) {
        state->failed_count++;
        g_string_append(state->summary, text->summary);
    } else if (text->is_planned) {
        state->planned_count++;
    } else if (!text->is_skipped) {
        g_string_append(state->rendered, text->summary);
    }
    kf_write_stdout(text->data);
    if (!state->settings->quiet)
        kf_write_stderr(text->notes);
    kf_result_text_release(text);
}

static void assign_next_job(batch *state, int index)
{
    kf_worker *worker = &state->workers[index];
    const int thread_count =
        state->core_count / state->worker_count + (index < state->core_count % state->worker_count);
    while (!worker->is_busy && state->started_count < state->list->texts->len) {
        kf_result_text failure;
        if (!kf_worker_assign(worker, state->list, state->started_count++, MAX(thread_count, 1),
                              &failure))
            end_job(state, &failure);
    }
    state->poll_fds[index] = (struct pollfd){ worker->is_busy ? worker->socket : -1, POLLIN, 0 };
}

static void reap_workers(batch *state)
{
    for (int i = 0; i < state->worker_count; i++)
        kf_worker_reap(&state->workers[i]);
}

static void stop_if_signalled(batch *state)
{
    struct signalfd_siginfo signal_info;
    if (read(state->poll_fds[state->worker_count].fd, &signal_info, sizeof signal_info) !=
        sizeof signal_info)
        return;
    for (int i = 0; i < state->worker_count; i++)
        kf_worker_interrupt(&state->workers[i]);
    reap_workers(state);
    kf_log_warning("stopped after %u of %u jobs; %s resumes the batch", state->ended_count,
                   state->list->texts->len,
                   state->settings->job.if_changed ? "--if-changed" : "--skip-existing");
    kf_signals_raise_fatal((int)signal_info.ssi_signo);
}

/* Labels the progress bar with the oldest running job. */
static void show_progress(const batch *state)
{
    if (!kf_progress_is_due())
        return;
    double completed_jobs = state->ended_count;
    guint oldest = state->started_count - 1;
    for (const kf_worker *worker = state->workers; worker < state->workers + state->worker_count;
         worker++) {
        if (worker->is_busy) {
            completed_jobs += worker->fraction;
            oldest = MIN(oldest, worker->job);
        }
    }
    g_autofree char *name = kf_job_list_get_label(state->list, oldest);
    kf_progress_show(completed_jobs / state->list->texts->len,
                     &(kf_batch_progress){ state->ended_count, state->list->texts->len, name });
}

static void run_jobs(batch *state)
{
    const sigset_t stop_signals = kf_signals_block();
    const int signal_fd = signalfd(-1, &stop_signals, SFD_CLOEXEC | SFD_NONBLOCK);
    state->poll_fds[state->worker_count] = (struct pollfd){ signal_fd, POLLIN, 0 };
    for (;;) {
        for (int i = 0; i < state->worker_count; i++)
            assign_next_job(state, i);
        if (state->ended_count == state->list->texts->len)
            break;
        show_progress(state);
        poll(state->poll_fds, (nfds_t)state->worker_count + 1, -1);
        stop_if_signalled(state);
        for (int i = 0; i < state->worker_count; i++) {
            kf_result_text text;
            if (state->poll_fds[i].revents &&
                kf_worker_receive(&state->workers[i], state->list, &text))
                end_job(state, &text);
        }
    }
    reap_workers(state);
    close(signal_fd);
}

static void print_summary(const batch *state, double seconds)
{
    const kf_settings *settings = state->settings;
    const guint done_count =
        state->ended_count - state->skipped_count - state->failed_count - state->planned_count;
    const bool has_dry_run = settings->job.dry_run || state->planned_count;
    g_autoptr(GString) counts = g_string_new(nullptr);
    if (done_count || !has_dry_run)
        g_string_append_printf(counts, "%u done, ", done_count);
    if (has_dry_run)
        g_string_append_printf(counts, "%u planned, ", state->planned_count);
    /* Without skipping, the list would only repeat the jobs. */
    if (!settings->quiet && (state->skipped_count || settings->job.if_changed))
        kf_write_stderr(state->rendered->str);
    if (state->failed_count || !settings->quiet)
        kf_append_line(state->summary, "%u job%s: %s%u skipped, %u failed, in %.2f s",
                       state->ended_count, kf_get_plural_suffix(state->ended_count), counts->str,
                       state->skipped_count, state->failed_count, seconds);
    kf_write_stderr(state->summary->str);
}

static kf_status run_list(const kf_job_list *list, const kf_settings *settings)
{
    const gint64 start_time = g_get_monotonic_time();
    batch state = { .list = list, .settings = settings };
    const int max_workers = settings->jobs ? settings->jobs : kf_get_cpu_count();
    state.worker_count = (int)MIN((guint)max_workers, list->texts->len);
    kf_error err;
    state.core_count = kf_check_resource_limits(&state.worker_count, &err);
    if (state.core_count == 0) {
        kf_log_warning("%s", err.message);
        return err.status;
    }
    state.summary = g_string_new(nullptr);
    state.rendered = g_string_new(nullptr);
    state.workers = g_new0(kf_worker, (size_t)state.worker_count);
    state.poll_fds = g_new0(struct pollfd, (size_t)state.worker_count + 1);
    for (guint i = 0; !settings->quiet && list->notes && i < list->notes->len; i++)
        kf_log_warning("note: %s", (const char *)list->notes->pdata[i]);
    if (!settings->quiet && list->texts->len == 0)
        kf_log_warning("note: %s: contains no jobs", list->file);
    if (!settings->quiet)
        kf_progress_start();
    run_jobs(&state);
    print_summary(&state, (double)(g_get_monotonic_time() - start_time) / G_USEC_PER_SEC);
    g_string_free(state.summary, true);
    g_string_free(state.rendered, true);
    g_free(state.poll_fds);
    g_free(state.workers);
    return state.status;
}

kf_status kf_batch_run(const kf_args *args, const kf_settings *settings)
{
    kf_job_list list;
    kf_error err = { .status = KF_ERR_USAGE };
    const bool is_read = kf_job_list_read(&list, args, settings, &err);
    list.prints_json = settings->json;
    if (!is_read)
        kf_log_warning("%s", err.message);
    else if (kf_validate_jobs(&list))
        err.status = run_list(&list, settings);
    kf_job_list_release(&list);
    return err.status;
}

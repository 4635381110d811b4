/* The parent sends a job's index. The worker answers with lines of JSON: numbers for its
 * progress, and then the fields of a kf_result_text as an array. */
#include "cli/batch/worker.h"

#include "cli/console/console.h"
#include "cli/console/mesa_settings.h"
#include "cli/console/signals.h"
#include "compare/report/json_string.h"
#include "util/file.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct worker_channel {
    int socket;
    gint64 last_send_time;
} worker_channel;

static void send_json(const worker_channel *channel, json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    g_autofree char *line = g_strconcat(text, "\n", nullptr);
    kf_write_all(channel->socket, line, strlen(line));
    free(text);
    json_decref(value);
}

static void send_progress(void *listener, double fraction)
{
    enum { INTERVAL_MICROSECONDS = 100000 };
    worker_channel *channel = listener;
    const gint64 now = g_get_monotonic_time();
    if (now - channel->last_send_time < INTERVAL_MICROSECONDS)
        return;
    channel->last_send_time = now;
    send_json(channel, json_real(fraction));
}

static kf_result_text format_result(kf_job_result *result, const kf_job_list *list, guint job)
{
    g_autofree char *label = kf_job_list_get_label(list, job);
    return kf_format_job_result(result, list->prints_json, label, list->file != nullptr);
}

static kf_result_text format_failure(const kf_error *err, const kf_job_list *list, guint job)
{
    kf_job_result result;
    kf_job_result_init(&result);
    result.error = *err;
    return format_result(&result, list, job);
}

static void run_worker_loop(int socket, const kf_job_list *list, int thread_count)
{
    worker_channel channel = { .socket = socket };
    kf_engine engine = { .thread_count = thread_count,
                         .on_progress = send_progress,
                         .listener = &channel };
    kf_mesa_configure(thread_count, false);
    kf_signals_watch();
    for (guint job; recv(socket, &job, sizeof job, MSG_WAITALL) == sizeof job;) {
        kf_job_result result;
        kf_request request;
        kf_job_result_init(&result);
        if (kf_job_list_get_request(list, job, &request, &result.error))
            kf_request_run(&request, &engine, &result);
        kf_request_release(&request);
        kf_result_text text = format_result(&result, list, job);
        send_json(&channel,
                  json_pack("[ibbooo]", text.status, text.is_skipped, text.is_planned,
                            kf_make_json_string(text.data), kf_make_json_string(text.notes),
                            kf_make_json_string(text.summary)));
        kf_result_text_release(&text);
    }
    kf_engine_release(&engine);
}

/* Returns 0 or an errno value. */
static int start_worker(kf_worker *worker, const kf_job_list *list, int thread_count)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return errno;
    kf_progress_erase();
    const pid_t parent = getpid();
    const pid_t pid = fork();
    const int error_code = pid < 0 ? errno : 0;
    if (pid == 0) {
        close(sockets[0]);
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (getppid() == parent)
            run_worker_loop(sockets[1], list, thread_count);
        exit(0);
    }
    close(sockets[1]);
    if (pid < 0)
        close(sockets[0]);
    else
        *worker =
            (kf_worker){ .pid = pid, .socket = sockets[0], .received = g_string_new(nullptr) };
    return error_code;
}

bool kf_worker_assign(kf_worker *worker, const kf_job_list *list, guint job, int thread_count,
                      kf_result_text *failure)
{
    /* Libraries leak in each job (x265 about 16 kB), so only a new process bounds memory. */
    enum { MAX_JOBS_PER_PROCESS = 500 };
    if (worker->job_count == MAX_JOBS_PER_PROCESS)
        kf_worker_reap(worker);
    const int error_code = worker->pid ? 0 : start_worker(worker, list, thread_count);
    if (error_code) {
        kf_error err;
        kf_set_error(&err, KF_ERR_OUTPUT, "cannot start a worker: %s; lower --jobs",
                     error_code == EAGAIN ? "out of threads and processes"
                                          : g_strerror(error_code));
        *failure = format_failure(&err, list, job);
        return false;
    }
    worker->job_count++;
    worker->is_busy = true;
    worker->job = job;
    worker->fraction = 0;
    /* If the worker has died, kf_worker_receive detects it. */
    kf_write_all(worker->socket, &job, sizeof job);
    return true;
}

static kf_result_text format_crash(kf_worker *worker, const kf_job_list *list)
{
    const int status = kf_worker_reap(worker);
    kf_error err;
    kf_set_error(&err, KF_ERR_OUTPUT, "crashed (%s); run it alone to see why",
                 WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "it exited");
    return format_failure(&err, list, worker->job);
}

bool kf_worker_receive(kf_worker *worker, const kf_job_list *list, kf_result_text *text)
{
    char buffer[BUFSIZ];
    const ssize_t read_size = read(worker->socket, buffer, sizeof buffer);
    if (read_size <= 0) {
        *text = format_crash(worker, list);
        return true;
    }
    GString *received = g_string_append_len(worker->received, buffer, read_size);
    for (const char *end; (end = strchr(received->str, '\n'));) {
        json_auto_t *value =
            json_loadb(received->str, (size_t)(end - received->str), JSON_DECODE_ANY, nullptr);
        g_string_erase(received, 0, end - received->str + 1);
        int status, is_skipped, is_planned;
        const char *data, *notes, *summary;
        if (json_unpack(value, "[ibbsss]", &status, &is_skipped, &is_planned, &data, &notes,
                        &summary) == 0) {
            worker->is_busy = false;
            *text = (kf_result_text){ .status = (kf_status)status,
                                      .is_skipped = is_skipped,
                                      .is_planned = is_planned,
                                      .data = g_strdup(data),
                                      .notes = g_strdup(notes),
                                      .summary = g_strdup(summary) };
            return true;
        }
        worker->fraction = json_number_value(value);
    }
    return false;
}

void kf_worker_interrupt(const kf_worker *worker)
{
    if (worker->pid)
        kill(worker->pid, SIGTERM);
}

int kf_worker_reap(kf_worker *worker)
{
    int status = 0;
    if (!worker->pid)
        return status;
    /* Later workers inherited this socket, so close() alone would not send EOF. */
    shutdown(worker->socket, SHUT_RDWR);
    close(worker->socket);
    waitpid(worker->pid, &status, 0);
    g_string_free(worker->received, TRUE);
    *worker = (kf_worker){ .job = worker->job };
    return status;
}

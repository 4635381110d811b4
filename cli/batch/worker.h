/* A child process that runs batch jobs in sequence. It amortises start-up, and a crash fails only
 * one job. */
#pragma once

#include "cli/batch/job_list.h"
#include "cli/console/print.h"

#include <sys/types.h>

/* The parent's handle. A zeroed one is not running. */
typedef struct kf_worker {
    pid_t pid;
    int socket;
    GString *received;
    int job_count; /* assigned to this process so far */
    bool is_busy;
    guint job;
    double fraction; /* the progress of `job` */
} kf_worker;

/* Starts the process if necessary; it exits when the parent does. Fills *failure on error. */
[[nodiscard]] bool kf_worker_assign(kf_worker *worker, const kf_job_list *list, guint job,
                                    int thread_count, kf_result_text *failure);

/* Call when the socket is readable. Fills *text and returns true if the job ended or crashed. */
bool kf_worker_receive(kf_worker *worker, const kf_job_list *list, kf_result_text *text);

/* Sends SIGTERM, which discards unfinished output. */
void kf_worker_interrupt(const kf_worker *worker);
/* Waits for the process to exit, and returns its wait status. */
int kf_worker_reap(kf_worker *worker);

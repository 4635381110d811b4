#include "cli/console/signals.h"

#include "cli/console/console.h"
#include "fs/staging.h"

#include <pthread.h>
#include <unistd.h>

void kf_signals_init(void)
{
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    /* An inherited SIG_IGN would make waitpid fail. */
    (void)signal(SIGCHLD, SIG_DFL);
}

sigset_t kf_signals_block(void)
{
    sigset_t stop_signals;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    struct sigaction hangup;
    if (sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
        sigaddset(&stop_signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
    return stop_signals;
}

void kf_signals_raise_fatal(int signal_number)
{
    enum { SHELL_SIGNAL_BASE = 128 };
    kf_progress_erase();
    sigset_t signal_set;
    sigemptyset(&signal_set);
    sigaddset(&signal_set, signal_number);
    (void)signal(signal_number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &signal_set, nullptr);
    (void)raise(signal_number);
    _exit(SHELL_SIGNAL_BASE + signal_number); /* PID 1 ignores signals with the default action */
}

/* Unlike a signal handler, a thread may take locks, and is not delayed by a blocked write. */
static void *wait_for_signal(void *)
{
    const sigset_t stop_signals = kf_signals_block();
    int signal_number = SIGTERM;
    sigwait(&stop_signals, &signal_number);
    kf_staging_abandon_all();
    kf_signals_raise_fatal(signal_number);
}

void kf_signals_watch(void)
{
    const sigset_t stop_signals = kf_signals_block();
    pthread_t watcher;
    if (pthread_create(&watcher, nullptr, wait_for_signal, nullptr) == 0)
        pthread_detach(watcher);
    else
        pthread_sigmask(SIG_UNBLOCK, &stop_signals, nullptr);
}

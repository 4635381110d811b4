#pragma once

#include <signal.h>

/* Ignores SIGPIPE and SIGXFSZ, so that writes fail with an error instead. */
void kf_signals_init(void);

/* Blocks and returns the termination signals. Call it before starting any thread. */
sigset_t kf_signals_block(void);

/* Starts a thread that, on a termination signal, discards unfinished output and re-raises it. */
void kf_signals_watch(void);

[[noreturn]] void kf_signals_raise_fatal(int signal_number);

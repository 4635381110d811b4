/* The text of the progress bar. */
#pragma once

typedef struct kf_batch_progress {
    unsigned done, total; /* jobs */
    const char *name;     /* of a running job */
} kf_batch_progress;

/* Omits fields as necessary to fit `columns`. `batch` may be null. */
char *kf_format_progress_line(double fraction, long seconds_left, const kf_batch_progress *batch,
                              int columns);

/* The jobs of --each or --batch. Each is stored as a string and parsed on demand. */
#pragma once

#include "cli/options/request.h"

typedef struct kf_job_list {
    const kf_args *defaults;
    bool prints_json;
    const char *file;       /* the job file's name in messages; null for --each */
    GPtrArray *texts;       /* job lines, or input paths */
    GArray *line_numbers;   /* of int */
    GPtrArray *directories; /* for --each, the values of {dir} */
    GPtrArray *notes;
} kf_job_list;

/* Release *list even after a failure. */
[[nodiscard]] bool kf_job_list_read(kf_job_list *list, const kf_args *args,
                                    const kf_settings *settings, kf_error *err);
/* For --batch, from text already read. */
[[nodiscard]] bool kf_job_list_split(kf_job_list *list, const kf_args *defaults, GBytes *text,
                                     const char *file, kf_error *err);
void kf_job_list_release(kf_job_list *list);

/* Release *request even after a failure. */
[[nodiscard]] bool kf_job_list_get_request(const kf_job_list *list, guint index,
                                           kf_request *request, kf_error *err);

/* "jobs.txt:12" or "photos/a.jpg". */
char *kf_job_list_get_label(const kf_job_list *list, guint index);

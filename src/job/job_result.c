#include "job/job_result.h"

void kf_job_result_init(kf_job_result *result)
{
    *result = (kf_job_result){ .notes = g_ptr_array_new_with_free_func(g_free),
                               .start_time = g_get_monotonic_time(),
                               .strings = g_string_chunk_new(256),
                               .copied_frame_count = KF_UNSET,
                               .output_size = KF_UNSET,
                               .check.summary_lines = g_ptr_array_new_with_free_func(g_free) };
}

void kf_job_result_release(kf_job_result *result)
{
    g_ptr_array_unref(result->notes);
    g_ptr_array_unref(result->check.summary_lines);
    g_string_chunk_free(result->strings);
    g_clear_pointer(&result->overlays, g_array_unref);
    g_clear_pointer(&result->slides, g_array_unref);
    g_clear_pointer(&result->chunks, g_array_unref);
    g_clear_pointer(&result->streams, g_array_unref);
}

const char *kf_job_result_copy_string(kf_job_result *result, const char *text)
{
    return text ? g_string_chunk_insert(result->strings, text) : nullptr;
}

double kf_job_result_get_elapsed_seconds(const kf_job_result *result)
{
    return (double)(g_get_monotonic_time() - result->start_time) / G_USEC_PER_SEC;
}

#pragma once

/* The values are the programs' exit statuses. */
typedef enum kf_status {
    KF_OK = 0,
    KF_DIFFERENT = 1,
    KF_ERR_USAGE = 2,
    KF_ERR_INPUT = 3,
    KF_ERR_OUTPUT = 4,
} kf_status;

/* Holds a PATH_MAX path and a sentence. */
constexpr int KF_MAX_MESSAGE_SIZE = 4608;

/* A function that takes a kf_error sets it if and only if it returns false or nullptr. */
typedef struct kf_error {
    kf_status status;
    char message[KF_MAX_MESSAGE_SIZE];
} kf_error;

/* The message gives the subject, the cause and the remedy. Arguments may point into *err. */
__attribute__((format(printf, 3, 4))) void kf_set_error(kf_error *err, kf_status status,
                                                        const char *format, ...);

/* Reports an errno value and its standard remedy. */
void kf_set_file_error(kf_error *err, kf_status status, const char *path, int error_number);

/* These set *err and evaluate to false, as in `return ok || kf_fail(...)`. They are macros so that
 * static analysers see the result. */
#define kf_fail(...) (kf_set_error(__VA_ARGS__), kf_false())
#define kf_fail_reading(err, path, error_number)                                                   \
    (kf_set_file_error(err, KF_ERR_INPUT, path, error_number), kf_false())
#define kf_fail_writing(err, path, error_number)                                                   \
    (kf_set_file_error(err, KF_ERR_OUTPUT, path, error_number), kf_false())
#define kf_fail_memory(err)                                                                        \
    kf_fail(err, KF_ERR_OUTPUT, "out of memory; use smaller frames or fewer jobs")

/* Unlike a constant, an unused call result causes no warning. */
static inline bool kf_false(void)
{
    return false;
}

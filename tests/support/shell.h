/* Runs the built programs through bash. Scripts can use $SOURCE, $BUILD, $DAWN (a sample image) and
 * the functions of prelude.sh. */
#pragma once

#include "suite.h"

typedef struct shell_result {
    int status; /* 128 + N after signal N */
    char *out, *err;
} shell_result;

/* The result is valid until the next call. Trailing whitespace is stripped from both streams. */
const shell_result *run_shell(const char *script);

/* Asserts that the script exits with status 0, and prints `expected_stdout` unless that is nullptr.
 */
[[gnu::format(printf, 4, 5)]] bool
check_script_at(const char *file, int line, const char *expected_stdout, const char *format, ...);
#define CHECK_STDOUT(expected, ...) check_script_at(__FILE__, __LINE__, expected, __VA_ARGS__)
#define RUN(...) CHECK_STDOUT(nullptr, __VA_ARGS__)

/* Returns the number that the script prints. If there is none, fails the test and returns NAN. */
[[gnu::format(printf, 1, 2)]] double run_and_parse_number(const char *format, ...);

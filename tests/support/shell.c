#include "shell.h"

#include <math.h>
#include <string.h>
#include <sys/wait.h>

const shell_result *run_shell(const char *script)
{
    static shell_result result;
    g_free(result.out);
    g_free(result.err);
    g_autofree char *full_script =
        g_strdup_printf("SOURCE='%s' BUILD='%s'; . \"$SOURCE/tests/support/prelude.sh\"\n%s",
                        SOURCE_DIR, BUILD_DIR, script);
    const char *argv[] = { "bash", "-c", full_script, nullptr };
    int status = 0;
    if (!g_spawn_sync(nullptr, (char **)argv, nullptr, G_SPAWN_SEARCH_PATH, nullptr, nullptr,
                      &result.out, &result.err, &status, nullptr))
        g_error("cannot run bash");
    result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    g_strchomp(result.out);
    g_strchomp(result.err);
    return &result;
}

bool check_script_at(const char *file, int line, const char *expected_stdout, const char *format,
                     ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *script = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const shell_result *actual = run_shell(script);
    return check_at(
        file, line,
        actual->status == 0 && (!expected_stdout || strcmp(actual->out, expected_stdout) == 0),
        "%s\n  status %d\n  stdout: %.600s (expected %s)\n  stderr: %.3000s", script,
        actual->status, actual->out, expected_stdout ? expected_stdout : "any", actual->err);
}

double run_and_parse_number(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *script = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const shell_result *actual = run_shell(script);
    char *end = nullptr;
    const double number = g_ascii_strtod(actual->out, &end);
    return CHECK_THAT(actual->status == 0 && end != actual->out, "%s\n  %s%s", script, actual->out,
                      actual->err)
               ? number
               : NAN;
}

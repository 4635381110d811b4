#include "suite.h"

#include <CUnit/Basic.h>
#include <ftw.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static GRand *generator;
static char *temp_directory;
static unsigned initial_assertion_count;

bool check_at(const char *file, int line, bool condition, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = condition ? nullptr : g_strdup_vprintf(format, arguments);
    va_end(arguments);
    CU_assertImplementation(condition, (unsigned)line, condition ? "" : message, file, "",
                            CU_FALSE);
    return condition;
}

bool check_near_at(const char *file, int line, const char *expression, double actual,
                   double expected, double tolerance)
{
    return check_at(file, line, fabs(actual - expected) <= tolerance,
                    "%s is %.9g; expected %.9g within %g", expression, actual, expected, tolerance);
}

int random_in(int min, int max)
{
    return g_rand_int_range(generator, min, max + 1);
}

static void set_up_test(void)
{
    initial_assertion_count = CU_get_number_of_asserts();
    generator = g_rand_new_with_seed(1);
    temp_directory = g_dir_make_tmp("kfade-test-XXXXXX", nullptr);
    if (!temp_directory || chdir(temp_directory) != 0)
        abort();
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

static void tear_down_test(void)
{
    enum { MAX_OPEN_DIRECTORIES = 16 };
    CHECK_THAT(CU_get_number_of_asserts() > initial_assertion_count, "the test made no assertion");
    if (chdir("/") != 0)
        abort();
    nftw(temp_directory, remove_entry, MAX_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    g_free(temp_directory);
    g_rand_free(generator);
}

int main(int argc, char **argv)
{
    if (CU_initialize_registry() != CUE_SUCCESS)
        return EXIT_FAILURE;
    g_autofree char *name = g_path_get_basename(argv[0]);
    CU_pSuite suite =
        CU_add_suite_with_setup_and_teardown(name, nullptr, nullptr, set_up_test, tear_down_test);
    for (const test_case *t = tests; t->name; t++) {
        bool is_selected = argc == 1;
        for (int i = 1; i < argc; i++)
            is_selected |= g_pattern_match_simple(argv[i], t->name);
        if (is_selected)
            CU_add_test(suite, t->name, t->run);
    }
    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    /* CU_basic_run_tests returns 0 even if an assertion failed or no test ran. */
    const bool passed = CU_get_number_of_failure_records() == 0 && CU_get_number_of_tests_run() > 0;
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

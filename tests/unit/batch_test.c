#include "suite.h"

#include "cli/batch/path_access.h"
#include "cli/console/progress_line.h"

#include <string.h>

/* With affixes this short, any two overlapping patterns share a name with a number below this. */
enum { MAX_FRAME_NUMBER = 2200 };

static char *random_output_pattern(void)
{
    static const char *const affixes[] = { "", "", "0", "1", "2", "_", "1_", "_1", "10" };
    static const char *const conversions[] = { "%d", "%d", "%02d", "%03d" };
    const int last = G_N_ELEMENTS(affixes) - 1;
    const char *prefix = affixes[random_in(0, last)];
    const char *number = conversions[random_in(0, G_N_ELEMENTS(conversions) - 1)];
    return g_strconcat("a", prefix, number, affixes[random_in(0, last - 1)], ".png", nullptr);
}

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

/* Uses printf as the reference, because patterns follow its syntax. */
static bool pattern_matches(const char *output, const char *name)
{
    enum { MAX_DIGITS = 6 };
    const size_t start = strcspn(output, "%");
    for (size_t digits = 1; digits <= MAX_DIGITS && start + digits <= strlen(name); digits++) {
        g_autofree char *number = g_strndup(name + start, digits);
        g_autofree char *formatted =
            g_strdup_printf(output, (int)g_ascii_strtoll(number, nullptr, 10));
        if (strcmp(formatted, name) == 0)
            return true;
    }
    return false;
}

static bool pattern_matches_any_name(const char *output, const char *other)
{
    for (int number = 0; number < MAX_FRAME_NUMBER; number++) {
        g_autofree char *name = g_strdup_printf(other, number);
        if (pattern_matches(output, name))
            return true;
    }
    return false;
}

static bool outputs_conflict(const char *first, const char *second)
{
    const char *const outputs[] = { first, second };
    kf_access_set *access_set = kf_access_set_create();
    kf_path_access *accesses[2];
    for (guint job = 0; job < 2; job++) {
        kf_target target = kf_target_parse(outputs[job], (kf_batch_names){ 0 });
        accesses[job] = kf_path_access_from_target(job, &target, (kf_range){ 0, INT64_MAX });
        kf_access_set_add(access_set, accesses[job]);
        kf_target_release(&target);
    }
    const bool has_conflict = kf_access_set_find_conflict(access_set, accesses[0]) ||
                              kf_access_set_find_conflict(access_set, accesses[1]);
    kf_access_set_destroy(access_set);
    kf_path_access_destroy(accesses[0]);
    kf_path_access_destroy(accesses[1]);
    return has_conflict;
}

static void test_outputs_conflict_only_if_patterns_share_a_name(void)
{
    enum { ITERATION_COUNT = 150 };
    int conflict_count = 0;
    for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
        g_autofree char *output = random_output_pattern();
        g_autofree char *other = random_output_pattern();
        g_autofree char *file = g_strdup_printf(other, random_in(0, 12));
        const bool is_shared =
            pattern_matches_any_name(output, other) || pattern_matches_any_name(other, output);
        CHECK_THAT(outputs_conflict(output, other) == is_shared, "%s, %s", output, other);
        CHECK_THAT(outputs_conflict(output, file) == pattern_matches(output, file), "%s, %s",
                   output, file);
        conflict_count += is_shared;
    }
    CHECK(conflict_count > ITERATION_COUNT / 10 && conflict_count < ITERATION_COUNT * 9 / 10);
}

static void test_progress_line_fits_any_terminal_width(void)
{
    /* Each double-width character in the name is three bytes of UTF-8. */
    const kf_batch_progress batch = { 1234, 5000, "\u5199\u771f/holiday/\033[2J\u6d77.jpg" };
    for (int columns = 0; columns < 120; columns++) {
        g_autofree char *single_job_line = kf_format_progress_line(1, 86400, nullptr, columns);
        g_autofree char *line = kf_format_progress_line(0.25, 75, &batch, columns);
        const long wide_character_count = ((long)strlen(line) - g_utf8_strlen(line, -1)) / 2;
        CHECK_THAT((int)strlen(single_job_line) <= columns, "%d: %s", columns, single_job_line);
        CHECK_THAT(g_utf8_strlen(line, -1) + wide_character_count <= columns, "%d: %s", columns,
                   line);
        CHECK(g_utf8_validate(line, -1, nullptr) && !strchr(line, '\033'));
    }
    g_autofree char *narrow = kf_format_progress_line(0.25, 75, &batch, 32);
    CU_ASSERT_STRING_EQUAL(narrow, "1234/5000  1:15 left  ...J\u6d77.jpg");
}

TESTS(TEST(test_outputs_conflict_only_if_patterns_share_a_name),
      TEST(test_progress_line_fits_any_terminal_width));

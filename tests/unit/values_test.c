#include "suite.h"

#include "job/geometry.h"
#include "job/sequence_pattern.h"
#include "util/cpu_count.h"
#include "util/path.h"
#include "util/string_utils.h"

static void test_decimals_are_exact(void)
{
    static const struct {
        const char *text;
        kf_decimal value;
    } valid[] = { { "5", 5000000000 },
                  { "0.1", 100000000 },
                  { ".5", 500000000 },
                  { "2.", 2000000000 },
                  { "3.3333333333333335", 3333333333 },
                  { "0.11666666666666666", 116666667 } };
    static const char *const invalid[] = {
        "",    ".",  "-1", "+1",   "1e3",   "nan",        "inf",
        "1,5", "5s", " 5", "0x10", "1.2.3", "1000000000", "99999999999999999999999"
    };
    kf_decimal value = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(valid); i++)
        CHECK_THAT(kf_parse_decimal(valid[i].text, &value) && value == valid[i].value, "%s",
                   valid[i].text);
    for (size_t i = 0; i < G_N_ELEMENTS(invalid); i++)
        CHECK_THAT(!kf_parse_decimal(invalid[i], &value), "%s", invalid[i]);
}

static void test_times_accept_units_and_clock_notation(void)
{
    static const struct {
        const char *text;
        int64_t milliseconds;
    } valid[] = { { "90", 90000 },     { "1.5", 1500 },      { "90s", 90000 },
                  { "2 s", 2000 },     { "500ms", 500 },     { "1:30", 90000 },
                  { "0:05.25", 5250 }, { "90:00", 5400000 }, { "1:02:03.5", 3723500 } };
    static const char *const invalid[] = {
        "",       "s",     "ms",     "1m",         "1:5", "1:60", ":30",         "1:",
        "1.5:30", "1:30s", "1:2:03", "1:00:00:00", "-1s", "1,5",  "999999999:00"
    };
    kf_decimal value = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(valid); i++)
        CHECK_THAT(kf_parse_time(valid[i].text, &value) && value == valid[i].milliseconds * 1000000,
                   "%s", valid[i].text);
    for (size_t i = 0; i < G_N_ELEMENTS(invalid); i++)
        CHECK_THAT(!kf_parse_time(invalid[i], &value), "%s", invalid[i]);
}

static void test_rates_are_reduced_and_recognize_ntsc(void)
{
    static const struct {
        const char *text;
        int num, den;
    } valid[] = { { "30", 30, 1 },          { "12.5", 25, 2 },         { "60/2", 30, 1 },
                  { "29.97", 30000, 1001 }, { "23.976", 24000, 1001 }, { "59.940", 60000, 1001 },
                  { "1000", 1000, 1 },      { "0.001", 1, 1000 } };
    static const char *const invalid[] = { "0",   "0/1", "1/0",   "1000.1",
                                           "30/", "/1",  "1/2/3", "0.0001" };
    kf_rate rate;
    for (size_t i = 0; i < G_N_ELEMENTS(valid); i++)
        CHECK_THAT(kf_parse_rate(valid[i].text, &rate) && rate.num == valid[i].num &&
                       rate.den == valid[i].den,
                   "%s", valid[i].text);
    for (size_t i = 0; i < G_N_ELEMENTS(invalid); i++)
        CHECK_THAT(!kf_parse_rate(invalid[i], &rate), "%s", invalid[i]);
    rate = kf_rate_decimate((kf_rate){ 240, 1 }, 90);
    CHECK(rate.num == 80 && rate.den == 1);
}

static void test_colors_accept_hex_and_names(void)
{
    static const char *const purples[] = { "#639", "#663399", "663399", "0X663399",
                                           "RebeccaPurple" };
    static const char *const invalid[] = { "", "#", "639", "#6633", "0x639", "#66339g", "blurple" };
    kf_color color;
    for (size_t i = 0; i < G_N_ELEMENTS(purples); i++)
        CHECK_THAT(kf_parse_color(purples[i], &color) && !memcmp(color.rgba, "\x66\x33\x99\xff", 4),
                   "%s", purples[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(invalid); i++)
        CHECK_THAT(!kf_parse_color(invalid[i], &color), "%s", invalid[i]);
    CHECK(kf_parse_color("transparent", &color) && kf_color_is_transparent(color));
}

static void test_sizes_and_ranges_parse(void)
{
    kf_size size;
    kf_range range;
    CHECK(kf_parse_size("4K", &size) && size.width == 3840 && size.height == 2160);
    CHECK(kf_parse_size("7x9", &size) && size.width == 7 && size.height == 9);
    CHECK(!kf_parse_size("0x9", &size) && !kf_parse_size("7", &size) &&
          !kf_parse_size("7x-9", &size));
    CHECK(kf_parse_partial_size("480x", &size) && kf_size_equal(size, (kf_size){ 480, 0 }));
    CHECK(kf_parse_partial_size("x720", &size) && kf_size_equal(size, (kf_size){ 0, 720 }));
    CHECK(!kf_parse_partial_size("x", &size) && !kf_parse_partial_size("0x", &size) &&
          !kf_parse_size("480x", &size));
    CHECK(kf_parse_range("3-8", &range) && range.first == 3 && range.last == 8);
    CHECK(kf_parse_range("3", &range) && range.first == 3 && range.last == 3);
    CHECK(kf_parse_range("last", &range) && range.first == KF_LAST_FRAME);
    CHECK(!kf_parse_range("8-3", &range) && !kf_parse_range("-3", &range) &&
          !kf_parse_range("", &range) && !kf_parse_range("last-3", &range));
}

static void test_patterns_match_only_canonical_names(void)
{
    kf_pattern pattern;
    int64_t number = 0;
    CHECK(!kf_pattern_parse("50%discount.png", &pattern) &&
          !kf_pattern_parse("a%s%n.png", &pattern));
    if (!CHECK(kf_pattern_parse("100%_%04d.png", &pattern)))
        return;
    CHECK(kf_pattern_match(&pattern, "100%_0012.png", &number) && number == 12);
    CHECK(kf_pattern_match(&pattern, "100%_12345.png", &number) && number == 12345);
    CHECK(!kf_pattern_match(&pattern, "100%_012.png", &number));
    CHECK(!kf_pattern_match(&pattern, "100%_00012.png", &number));
    CHECK(!kf_pattern_match(&pattern, "100%_0012.jpg", &number));
    kf_pattern_release(&pattern);
}

static void test_fit_preserves_aspect_ratio(void)
{
    for (int i = 0; i < 2000; i++) {
        const kf_size image = { random_in(50, 5000), random_in(50, 5000) };
        const kf_size frame = { random_in(200, 4000), random_in(200, 4000) };
        const double x_scale = (double)frame.width / image.width;
        const double y_scale = (double)frame.height / image.height;
        const kf_size contained = kf_fit_size(image, frame, KF_FIT_CONTAIN);
        const kf_size covered = kf_fit_size(image, frame, KF_FIT_COVER);
        CHECK_NEAR(contained.width, image.width * MIN(x_scale, y_scale), 0.501);
        CHECK_NEAR(contained.height, image.height * MIN(x_scale, y_scale), 0.501);
        CHECK_NEAR(covered.width, image.width * MAX(x_scale, y_scale), 0.501);
        CHECK_NEAR(covered.height, image.height * MAX(x_scale, y_scale), 0.501);
    }
    const kf_size uhd = { 3840, 2160 };
    CHECK(kf_size_equal(kf_size_limit_to_bounds((kf_size){ 3024, 4032 }, uhd),
                        (kf_size){ 2160, 2880 }));
    CHECK(kf_size_equal(kf_size_limit_to_bounds((kf_size){ 2160, 3840 }, uhd),
                        (kf_size){ 2160, 3840 }));
}

static void write_file(const char *path, const char *text)
{
    g_autofree char *directory = g_path_get_dirname(path);
    g_mkdir_with_parents(directory, 0700);
    CHECK(g_file_set_contents(path, text, -1, nullptr));
}

static void test_cgroup_quota_limits_cpu_count(void)
{
    write_file("v2/a/cpu.max", "250000 100000\n");
    write_file("v2/a/b/cpu.max", "max 100000\n");
    write_file("v1/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
    write_file("v1/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    CHECK_EQUAL(kf_get_cgroup_cpu_limit("v2", "0::/a/b\n"), 3);
    CHECK_EQUAL(kf_get_cgroup_cpu_limit("v2", "0::/\n"), INT_MAX);
    CHECK_EQUAL(kf_get_cgroup_cpu_limit("v1", "5:memory:/x\n4:cpu,cpuacct:/docker/x\n"), 1);
}

static void test_directory_listing_is_in_natural_sort_order(void)
{
    static const char *const names[] = {
        "a2.png", "A03.png", "a10.png", "b.png", "b1.png", nullptr
    };
    for (int i = 4; i >= 0; i--)
        write_file(names[i], "");
    write_file(".hidden", "");
    kf_error err;
    g_autoptr(GPtrArray) entries = kf_list_directory(".", &err);
    g_ptr_array_add(entries, nullptr);
    CHECK(g_strv_equal((const char *const *)entries->pdata, names));
}

static void test_unprintable_characters_are_replaced(void)
{
    g_autofree char *printable = kf_make_printable("a\n\033[1m\xff\xc3\xa9");
    CHECK(strcmp(printable, "a??[1m\ufffd\u00e9") == 0);
}

TESTS(TEST(test_decimals_are_exact), TEST(test_times_accept_units_and_clock_notation),
      TEST(test_rates_are_reduced_and_recognize_ntsc), TEST(test_colors_accept_hex_and_names),
      TEST(test_sizes_and_ranges_parse), TEST(test_patterns_match_only_canonical_names),
      TEST(test_fit_preserves_aspect_ratio), TEST(test_cgroup_quota_limits_cpu_count),
      TEST(test_directory_listing_is_in_natural_sort_order),
      TEST(test_unprintable_characters_are_replaced));

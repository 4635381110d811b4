/* Runs random commands on random directory trees of images, goldens and unrelated files. A file may
 * change only if the command names it or kfade wrote it, and operands that are reported equal must
 * be equal according to libpng. */
#include "shell.h"

#include <glib/gstdio.h>
#include <png.h>
#include <xxhash.h>

#define PICK(list) (list)[random_in(0, (int)G_N_ELEMENTS(list) - 1)]
#define SOFTWARE_TAG "Software\0kfade-render"

enum { SAMPLE_COUNT = 2 * 2 * 3 };

static bool random_one_in(int count)
{
    return random_in(1, count) == 1;
}

static void create_parent_directory(const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, 0777);
}

/* Shades 0 to 2 are representable in 8 bits. Shade 3 differs from shade 0 only in one low byte. */
static void write_image(const char *path, int shade, bool is_kfade_output)
{
    create_parent_directory(path);
    FILE *file = fopen(path, "wb");
    g_assert(file);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_compression_level(png, random_in(0, 1));
    png_set_IHDR(png, info, 2, 2, shade == 3 || random_one_in(5) ? 16 : 8, PNG_COLOR_TYPE_RGB, 0, 0,
                 0);
    png_write_info(png, info);
    if (is_kfade_output)
        png_write_chunk(png, (png_const_bytep) "tEXt", (png_const_bytep)SOFTWARE_TAG,
                        sizeof SOFTWARE_TAG - 1);
    uint8_t row[SAMPLE_COUNT];
    memset(row, 100 + 50 * (shade % 3), sizeof row);
    row[1] ^= shade == 3;
    png_write_rows(png, (png_bytep[]){ row, row }, 2);
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    CHECK(fclose(file) == 0);
}

/* Returns the image's hash in the format of a .hash file. */
static char *hash_image(const char *path)
{
    FILE *file = fopen(path, "rb");
    g_assert(file);
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_read_png(png, info, PNG_TRANSFORM_EXPAND_16 | PNG_TRANSFORM_SWAP_ENDIAN, nullptr);
    uint8_t samples_16[2 * SAMPLE_COUNT], samples_8[SAMPLE_COUNT];
    memcpy(samples_16, png_get_rows(png, info)[0], SAMPLE_COUNT);
    memcpy(samples_16 + SAMPLE_COUNT, png_get_rows(png, info)[1], SAMPLE_COUNT);
    png_destroy_read_struct(&png, &info, nullptr);
    (void)fclose(file);
    bool is_16_bit = false;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        samples_8[i] = samples_16[2 * i];
        is_16_bit |= samples_16[2 * i] != samples_16[2 * i + 1];
    }
    const XXH128_hash_t hash = is_16_bit ? XXH3_128bits(samples_16, sizeof samples_16)
                                         : XXH3_128bits(samples_8, sizeof samples_8);
    return g_strdup_printf("%016llx%016llx", (unsigned long long)hash.high64,
                           (unsigned long long)hash.low64);
}

/* Creates the golden directory g, and a nearly identical actual directory a. */
static void create_random_tree(void)
{
    static const char *const sequence_prefixes[][2] = { { "frame_00000", "frame_00000" },
                                                        { "shot", "shot" },
                                                        { "IMG_000", "frame_00000" },
                                                        { "shot", "IMG_000" },
                                                        { "sub/shot", "sub/shot" } };
    static const char *const standalone_names[] = { "home.png", "sub/home.png", "shot2024.png" };
    static const char *const text_paths[] = { "g/notes.txt", "r/index.html", "r/junit.xml" };
    const char *const *prefixes = PICK(sequence_prefixes);
    const bool are_kfade_outputs = random_one_in(2);
    const int count = random_in(1, 4);
    const int first_indices[] = { random_in(0, 1), random_one_in(4) ? random_in(0, 5) : 0 };
    for (int i = 0; i < count + 3; i++) {
        const int shade = random_in(0, 3);
        const bool exists = i < count || random_one_in(5);
        for (int operand = 0; operand < 2; operand++) {
            g_autofree char *path =
                i < count ? g_strdup_printf("%c/%s%d.png", "ga"[operand], prefixes[operand],
                                            first_indices[0] *
                                                    (operand == 0 || prefixes[0] == prefixes[1]) +
                                                first_indices[1] * operand + i)
                          : g_strdup_printf("%c/%s", "ga"[operand], standalone_names[i - count]);
            if (exists && !random_one_in(9))
                write_image(path, random_one_in(7) ? random_in(0, 3) : shade,
                            are_kfade_outputs != random_one_in(9));
        }
    }
    write_image("in.png", 0, false);
    if (random_one_in(5))
        write_image("r/diff-1.png", 1, false);
    const char *text = PICK(text_paths);
    create_parent_directory(text);
    CHECK(random_one_in(2) || g_file_set_contents(text, "mine", -1, nullptr));
}

/* Returns a map from the path of each file under the working directory to its contents. */
static GHashTable *snapshot_files(void)
{
    GHashTable *files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths, g_strdup(""));
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autoptr(GDir) directory = g_dir_open(*path ? path : ".", 0, nullptr);
        for (const char *name; directory && (name = g_dir_read_name(directory));)
            g_ptr_array_add(paths, g_build_filename(path, name, nullptr));
        char *data = nullptr;
        size_t size = 0;
        if (!directory && g_file_get_contents(path, &data, &size, nullptr))
            g_hash_table_insert(files, g_strdup(path), g_bytes_new_take(data, size));
    }
    return files;
}

typedef struct command {
    bool is_render, has_output, has_update, has_prune;
    const char *golden, *actual; /* for a render: the output or golden, and the input */
    const char *report;
    int frame_count;
} command;

static command random_command(void)
{
    static const char *const goldens[] = { "g/",     "g/",         "g/", "g/",     "g/shot%d.png",
                                           "x.hash", "g/home.png", "a/", "g/sub/", "r/diff-1.png" };
    static const char *const actuals[] = { "a/",          "a/",           "a/",
                                           "a/",          "a/",           "a/home.png",
                                           "a/shot1.png", "a/shot%d.png", "g/sub/" };
    static const char *const inputs[] = { "in.png", "in.png", "g/", "g/shot1.png", "g/home.png" };
    static const char *const reports[] = { nullptr, nullptr, nullptr, nullptr, "r/", "r/", "g/r/" };
    command c = { .is_render = random_one_in(4),
                  .golden = PICK(goldens),
                  .frame_count = random_in(1, 4) };
    c.actual = c.is_render ? PICK(inputs) : PICK(actuals);
    c.has_output = c.is_render && random_one_in(2);
    c.has_update = !c.has_output && random_one_in(2);
    c.has_prune = c.has_update && random_one_in(3);
    c.report = c.has_output ? nullptr : PICK(reports);
    return c;
}

static char *format_command(const command *c)
{
    g_autofree char *start =
        c->is_render ? g_strdup_printf("kfade-render %s -s %d --fps 1 %s %s", c->actual,
                                       c->frame_count, c->has_output ? "-o" : "--check", c->golden)
                     : g_strdup_printf("kfade-compare %s %s", c->golden, c->actual);
    return g_strconcat(start, c->has_update ? " --update" : "", c->has_prune ? " --prune" : "",
                       c->report ? " --report " : nullptr, c->report, nullptr);
}

static bool is_directory(const char *operand)
{
    return g_str_has_suffix(operand, "/");
}

static bool is_image(const char *operand)
{
    return g_str_has_suffix(operand, ".png") && !strchr(operand, '%');
}

static bool matches_pattern(const char *operand, const char *path)
{
    const size_t prefix_length = strcspn(operand, "%");
    return operand[prefix_length] && strncmp(operand, path, prefix_length) == 0;
}

/* Whether `operand` of a comparison includes `path`. `other` is the other operand. */
static bool operand_includes(const char *operand, const char *other, const char *path)
{
    if (!is_directory(operand))
        return strcmp(operand, path) == 0 || matches_pattern(operand, path);
    if (is_image(other))
        return g_str_has_prefix(path, operand) &&
               strcmp(path + strlen(operand), strrchr(other, '/') + 1) == 0;
    const bool belongs_to_other =
        is_directory(other) && strlen(other) > strlen(operand) && g_str_has_prefix(path, other);
    return g_str_has_prefix(path, operand) && g_str_has_suffix(path, ".png") && !belongs_to_other &&
           !g_str_has_prefix(path, "g/r/");
}

static bool contains_text(GBytes *file, const char *text, size_t length)
{
    return memmem(g_bytes_get_data(file, nullptr), g_bytes_get_size(file), text, length);
}

static bool has_actual_counterpart(const command *c, const char *path, GHashTable *before)
{
    const char *name = path + strlen(c->golden);
    if (c->is_render)
        return g_str_has_prefix(name, "frame_");
    g_autofree char *directory = g_path_get_dirname(c->actual);
    g_autofree char *counterpart = g_build_filename(directory, name, nullptr);
    return g_hash_table_contains(before, counterpart);
}

static bool is_input(const command *c, const char *path)
{
    if (!c->is_render)
        return operand_includes(c->actual, c->golden, path);
    return is_directory(c->actual) ? operand_includes(c->actual, "", path) && !strchr(path + 2, '/')
                                   : strcmp(c->actual, path) == 0;
}

static bool may_change(const command *c, const char *path, GHashTable *before, bool is_removed)
{
    GBytes *old = g_hash_table_lookup(before, path);
    const bool is_kfade_output = contains_text(old, SOFTWARE_TAG, sizeof SOFTWARE_TAG - 1);
    const bool is_golden = operand_includes(c->golden, c->is_render ? "" : c->actual, path);
    if (is_input(c, path))
        return false;
    if (!is_golden)
        return c->report && g_str_has_prefix(path, c->report) &&
               (is_kfade_output || contains_text(old, "kfade", 5) ||
                contains_text(old, "\"equal\"", 7));
    if (!c->has_update && !c->has_output)
        return false;
    if (is_removed)
        return c->has_prune || (is_kfade_output && !strstr(path, "home") && !strstr(path, "2024"));
    return is_kfade_output || strcmp(path, c->golden) == 0 ||
           (c->has_update && (!is_directory(c->golden) || has_actual_counterpart(c, path, before)));
}

static void check_changes(const command *c, const char *line, GHashTable *before)
{
    g_autoptr(GHashTable) after = snapshot_files();
    GHashTableIter files;
    g_hash_table_iter_init(&files, before);
    for (void *path, *old; g_hash_table_iter_next(&files, &path, &old);) {
        GBytes *current = g_hash_table_lookup(after, path);
        CHECK_THAT((current && g_bytes_equal(old, current)) ||
                       may_change(c, path, before, !current),
                   "%s: %s %s", line, current ? "changed" : "removed", (const char *)path);
    }
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(a, b);
}

/* Returns the concatenated hashes of the operand's frames, in order. */
static char *hash_operand(const char *operand, const char *other)
{
    g_autoptr(GHashTable) files = snapshot_files();
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(files), compare_names);
    GString *hashes = g_string_new(nullptr);
    const char *name = is_image(other) && !is_directory(operand) ? strrchr(other, '/') + 1 : "";
    const bool is_single_frame = strchr(operand, '%') && g_str_has_prefix(name, "shot");
    for (const GList *path = paths; path; path = path->next) {
        if (!operand_includes(operand, other, path->data) ||
            (is_single_frame && !g_str_has_suffix(path->data, name)))
            continue;
        g_autofree char *hash =
            g_str_has_suffix(operand, ".hash")
                ? g_strdup(run_shell("awk '/^[0-9]/ { printf \"%s\", $2 }' x.hash")->out)
                : hash_image(path->data);
        g_string_append(hashes, hash);
    }
    return g_string_free(hashes, FALSE);
}

static void check_equal(const command *c, const char *line)
{
    if (c->is_render)
        RUN("kfade-render %s -s %d --fps 1 -o rendered/", c->actual, c->frame_count);
    g_autofree char *actual =
        hash_operand(c->is_render ? "rendered/" : c->actual, c->is_render ? "" : c->golden);
    g_autofree char *expected = hash_operand(c->golden, c->is_render ? "" : c->actual);
    CHECK_THAT(*actual && strcmp(actual, expected) == 0, "%s: passed although the operands differ",
               line);
    if (c->is_render)
        RUN("rm -r rendered");
}

typedef struct outcome_counts {
    int pass_count, update_count, suggestion_count, error_count;
} outcome_counts;

/* Returns whether stderr suggested a command to accept the difference. */
static bool run_and_check_command(const command *c, bool must_succeed, outcome_counts *counts)
{
    g_autofree char *line = format_command(c);
    g_autoptr(GHashTable) before = snapshot_files();
    const shell_result *result = run_shell(line);
    const int status = result->status;
    const bool suggests_accept = strstr(result->err, "to accept");
    CHECK_THAT(status <= (must_succeed ? 0 : 4), "%s: status %d: %s", line, status, result->err);
    check_changes(c, line, before);
    counts->error_count += status == 2 || status == 4;
    if (status != 0 || c->has_output)
        return suggests_accept;
    check_equal(c, line);
    counts->pass_count += !c->has_update;
    counts->update_count += c->has_update;
    command recheck = *c;
    recheck.has_update = recheck.has_prune = false;
    g_autofree char *check = format_command(&recheck);
    if (c->has_update)
        RUN("%s", check);
    return false;
}

static void test_random_commands_lose_no_file_and_miss_no_difference(void)
{
    const char *requested_count = g_getenv("TREES");
    const int tree_count =
        requested_count ? (int)g_ascii_strtoll(requested_count, nullptr, 10) : 60;
    outcome_counts counts = { 0 };
    for (int tree = 0; tree < tree_count; tree++) {
        RUN("rm -rf ./*");
        create_random_tree();
        for (int i = 0; i < 3; i++) {
            command c = random_command();
            if (!run_and_check_command(&c, false, &counts))
                continue;
            counts.suggestion_count++;
            c.has_update = true;
            run_and_check_command(&c, true, &counts);
        }
    }
    CHECK_THAT(MIN(MIN(counts.pass_count, counts.update_count),
                   MIN(counts.suggestion_count, counts.error_count)) >= tree_count / 20,
               "only %d passes, %d updates, %d suggestions and %d errors", counts.pass_count,
               counts.update_count, counts.suggestion_count, counts.error_count);
}

static const char *const media_extensions[] = { "mov", "mp4", "webm", "gif", "png" };

/* Creates images, some with a third-party video or image that has the same stem. */
static void create_random_album(void)
{
    static const char *const stems[] = { "IMG_1", "IMG_2", "sub/IMG_1" };
    g_autoptr(GString) script = g_string_new("rm -rf album; mkdir -p album/sub");
    for (size_t i = 0; i < G_N_ELEMENTS(stems); i++) {
        g_string_append_printf(script, "\ncp user.jpg album/%s.jpg", stems[i]);
        for (size_t j = 0; j < G_N_ELEMENTS(media_extensions); j++) {
            if (random_one_in(5))
                g_string_append_printf(script, "\ncp user.%s album/%s.%s", media_extensions[j],
                                       stems[i], media_extensions[j]);
        }
    }
    RUN("%s", script->str);
}

static void test_batch_never_overwrites_user_media(void)
{
    static const char *const templates[] = { "{dir}/{name}", "{dir}/{name}", "sub/{dir}/{name}" };
    static const char *const options[] = { "", "-r", "-r", "-r --clips", "-r --if-changed" };
    int rejection_count = 0;
    int rerun_count = 0;
    RUN("run_ffmpeg -i $DAWN -s 16x16 user.jpg; run_ffmpeg -i user.jpg "
        "user.{mov,mp4,webm,gif,png}");
    for (int tree = 0; tree < 20; tree++) {
        create_random_album();
        g_autoptr(GHashTable) before = snapshot_files();
        g_autofree char *line =
            g_strdup_printf("kfade-render --each album %s --fps 1 -s 1 -o 'album/%s.%s'",
                            PICK(options), PICK(templates), PICK(media_extensions));
        const shell_result *result = run_shell(line);
        rejection_count += strstr(result->err, "was not written by") != nullptr;
        if (result->status == 0)
            rerun_count += RUN("%s --color red", line);
        g_autoptr(GHashTable) after = snapshot_files();
        GHashTableIter files;
        g_hash_table_iter_init(&files, before);
        for (void *path, *old; g_hash_table_iter_next(&files, &path, &old);) {
            GBytes *current = g_hash_table_lookup(after, path);
            CHECK_THAT(current && g_bytes_equal(old, current), "%s: changed %s", line,
                       (const char *)path);
        }
    }
    CHECK_THAT(rejection_count >= 2 && rerun_count >= 2, "only %d rejections and %d reruns",
               rejection_count, rerun_count);
}

TESTS(TEST(test_random_commands_lose_no_file_and_miss_no_difference),
      TEST(test_batch_never_overwrites_user_media));

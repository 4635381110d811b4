#include "compare/input/report_files.h"

#include "format/png/chunks.h"
#include "fs/overwrite_policy.h"
#include "util/file.h"

#include <string.h>
#include <unistd.h>

char *kf_report_format_diff_name(int index)
{
    return g_strdup_printf("diff-%d.png", index + 1);
}

/* Returns the file's contents if `signature` occurs near its start, else nullptr. */
static GBytes *read_if_signature_matches(const char *directory, const char *name,
                                         const char *signature)
{
    enum { HEADER_SIZE = 256 };
    g_autofree char *path = g_build_filename(directory, name, nullptr);
    g_autoptr(GBytes) file = kf_file_try_read(path);
    size_t size = 0;
    const char *text = file ? g_bytes_get_data(file, &size) : nullptr;
    return text && memmem(text, MIN(size, HEADER_SIZE), signature, strlen(signature))
               ? g_steal_pointer(&file)
               : nullptr;
}

/* A report image may be a copy of a user's file, so only the page's links identify it. */
static void add_linked_images(GBytes *page, const char *link, GHashTable *names)
{
    g_autofree char *text = g_strndup(g_bytes_get_data(page, nullptr), g_bytes_get_size(page));
    for (const char *position = text; (position = strstr(position, link));) {
        position += strlen(link);
        const int length = (int)strspn(position, G_CSET_a_2_z G_CSET_DIGITS "-");
        g_hash_table_add(names,
                         g_strdup_printf(KF_REPORT_IMAGE_DIRECTORY "/%.*s.png", length, position));
    }
}

GHashTable *kf_list_report_files(const char *directory)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GBytes) page =
        read_if_signature_matches(directory, KF_REPORT_PAGE, "<title>kfade report</title>");
    g_autoptr(GBytes) json =
        read_if_signature_matches(directory, KF_REPORT_JSON, "{\n  \"equal\": ");
    g_autoptr(GBytes) junit =
        read_if_signature_matches(directory, KF_REPORT_JUNIT, "<testsuite name=\"kfade\"");
    if (page) {
        g_hash_table_add(names, g_strdup(KF_REPORT_PAGE));
        add_linked_images(page, "\"src\":\"" KF_REPORT_IMAGE_DIRECTORY "/", names);
        add_linked_images(page, "<img src=\"" KF_REPORT_IMAGE_DIRECTORY "/", names);
    }
    if (json)
        g_hash_table_add(names, g_strdup(KF_REPORT_JSON));
    if (junit)
        g_hash_table_add(names, g_strdup(KF_REPORT_JUNIT));
    for (int i = 0; (page || json || junit) && i < KF_REPORT_DIFF_COUNT; i++) {
        g_autofree char *name = kf_report_format_diff_name(i);
        g_autofree char *path = g_build_filename(directory, name, nullptr);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !kf_png_lacks_software_tag(path))
            g_hash_table_add(names, g_steal_pointer(&name));
    }
    return names;
}

void kf_remove_passing_report(const char *directory)
{
    if (!directory)
        return;
    g_autoptr(GBytes) json =
        read_if_signature_matches(directory, KF_REPORT_JSON, "{\n  \"equal\": true");
    g_autoptr(GBytes) junit =
        read_if_signature_matches(directory, KF_REPORT_JUNIT, " failures=\"0\"");
    /* A failing report stays, because its page identifies the images that the next run replaces. */
    if (!json && !junit)
        return;
    g_autoptr(GHashTable) report_names = kf_list_report_files(directory);
    g_autoptr(kf_overwrite_policy) guard = kf_overwrite_policy_create(nullptr);
    static const char *const names[] = { KF_REPORT_JUNIT, KF_REPORT_PAGE, KF_REPORT_JSON };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(directory, names[i], nullptr);
        kf_error ignored_error; /* writing the new report fails with the same error */
        if (g_hash_table_contains(report_names, names[i]) &&
            kf_overwrite_policy_permits(guard, path, &ignored_error))
            unlink(path);
    }
}

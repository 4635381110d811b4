#include "compare/input/directory_scan.h"

#include "compare/input/report_files.h"
#include "format/image/image_format.h"
#include "source/clip_detection.h"
#include "util/path.h"

kf_file_type kf_get_file_type(const char *path)
{
    if (kf_has_extension(path, KF_PICTURE_EXTENSIONS))
        return KF_FILE_IMAGE;
    if (kf_has_extension(path, "ppm pgm pbm pnm pam pfm exr hdr svg svgz jxl jp2 j2k jxr qoi dds "
                               "ktx ktx2 dpx ico icns psd xcf pcx sgi xpm xbm dng"))
        return KF_FILE_UNSUPPORTED_IMAGE;
    /* TypeScript also uses .ts. */
    return kf_has_extension(path, KF_VIDEO_EXTENSIONS) ||
                   (kf_has_extension(path, "ts 264 h264 265 h265 hevc ivf nut asf") &&
                    kf_is_video(path))
               ? KF_FILE_VIDEO
               : KF_FILE_OTHER;
}

typedef struct scan_context {
    const char *root;
    const char *const *skipped;
    GPtrArray *names;
} scan_context;

typedef struct directory_node {
    const char *name, *path; /* relative to the root, and including it */
    const struct directory_node *parent;
} directory_node;

/* A symbolic link to an ancestor would cause infinite recursion. */
static bool is_skipped(const scan_context *scan, const directory_node *directory)
{
    bool found = false;
    for (const directory_node *ancestor = directory->parent; ancestor; ancestor = ancestor->parent)
        found |= kf_is_same_file(ancestor->path, directory->path);
    for (const char *const *path = scan->skipped; *path; path++)
        found |= kf_is_same_file(*path, directory->path);
    return found;
}

/* Reading a FIFO would block. A dangling symbolic link is listed, and fails as unreadable. */
static bool is_special_file(const char *path)
{
    return !g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_test(path, G_FILE_TEST_EXISTS);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than a path can be long */
static bool scan_directory(scan_context *scan, const directory_node *directory, kf_error *err)
{
    g_autoptr(GPtrArray) names = kf_list_directory(directory->path, err);
    if (!names)
        return false;
    g_autoptr(GHashTable) report = kf_list_report_files(directory->path);
    const bool has_report = g_hash_table_contains(report, KF_REPORT_PAGE);
    for (guint i = 0; i < names->len; i++) {
        const char *basename = names->pdata[i];
        if (g_hash_table_contains(report, basename) ||
            (has_report && g_str_equal(basename, KF_REPORT_IMAGE_DIRECTORY)))
            continue;
        g_autofree char *name = g_build_filename(directory->name, basename, nullptr);
        g_autofree char *path = g_build_filename(scan->root, name, nullptr);
        const directory_node child = { name, path, directory };
        if (kf_is_directory(path)) {
            if (!is_skipped(scan, &child) && !scan_directory(scan, &child, err))
                return false;
        } else if (kf_get_file_type(path) != KF_FILE_OTHER && !is_special_file(path)) {
            g_ptr_array_add(scan->names, g_steal_pointer(&name));
        }
    }
    return true;
}

GPtrArray *kf_list_comparable_files(const char *root, const char *const *skipped, kf_error *err)
{
    scan_context scan = { root, skipped, g_ptr_array_new_with_free_func(g_free) };
    if (!scan_directory(&scan, &(directory_node){ "", root, nullptr }, err))
        g_clear_pointer(&scan.names, g_ptr_array_unref);
    return scan.names;
}

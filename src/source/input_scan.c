#include "source/input_scan.h"

#include "format/image/image_format.h"
#include "source/clip_detection.h"
#include "source/date_sort.h"
#include "util/file.h"
#include "util/path.h"
#include "util/string_utils.h"

#include <string.h>

/* Counts the skipped entries of one type, and keeps the first name. */
typedef struct skip_counter {
    guint count;
    char *first;
} skip_counter;

typedef struct directory_scan {
    const kf_scan_options *options;
    GPtrArray *entries;
    bool selects_secondary; /* see is_image */
    GHashTable *visited;    /* resolved directory paths, to break symlink cycles */
    skip_counter others, videos, live_videos, subdirectories;
} directory_scan;

static void free_entry(void *data)
{
    kf_scan_entry *entry = data;
    g_free(entry->path);
    g_free(entry->dir);
    g_free(entry);
}

GPtrArray *kf_scan_list_create(void)
{
    return g_ptr_array_new_with_free_func(free_entry);
}

static void add_entry(GPtrArray *entries, const char *path, const char *dir, bool is_from_directory)
{
    const kf_scan_entry entry = { g_strdup(path), g_strdup(dir), is_from_directory };
    g_ptr_array_add(entries, g_memdup2(&entry, sizeof entry));
}

static bool is_sidecar(const char *path)
{
    return kf_has_extension(path, "aae db dop ini json md on1 pp3 thm txt xml xmp");
}

/* Checks the extension as well as the signature, so that a corrupt image is not silently
 * skipped. JPEG XL, EXR, DPX and SVG are secondary: they are often the sources of the other images
 * in a directory, so they are used only if there are no others. */
static bool is_image(const char *path, bool selects_secondary)
{
    if (kf_has_extension(path, selects_secondary ? KF_SECONDARY_PICTURE_EXTENSIONS
                                                 : KF_PICTURE_EXTENSIONS))
        return true;
    if (is_sidecar(path) || kf_is_camera_raw(path))
        return false;
    g_autoptr(GBytes) file = kf_file_try_read(path);
    const kf_image_format format = file ? kf_detect_image_format(file) : KF_IMAGE_FORMAT_UNKNOWN;
    return format != KF_IMAGE_FORMAT_UNKNOWN && format != KF_IMAGE_FORMAT_PDF &&
           (format >= KF_IMAGE_FORMAT_JXL) == selects_secondary;
}

static void count_skipped(skip_counter *counter, const char *name)
{
    if (counter->count++ == 0)
        counter->first = g_strdup(name);
}

/* Checks extensions only, without recursion, because the result only selects a message. */
static bool contains_images(const char *directory)
{
    g_autoptr(GDir) listing = g_dir_open(directory, 0, nullptr);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (name[0] != '.' && kf_has_extension(name, KF_PICTURE_EXTENSIONS))
            return true;
    }
    return false;
}

/* Audio files use the same containers as videos. */
static bool is_video(const char *path)
{
    return !kf_has_extension(path, "m4a m4b mka oga ogg opus weba wma") && kf_is_video(path);
}

/* A Live Photo is an image and a short MOV with the same stem. */
static bool is_live_photo_video(const char *path)
{
    static const char *const image_extensions[] = { "HEIC", "heic", "HEIF", "heif",
                                                    "JPG",  "jpg",  "JPEG", "jpeg" };
    g_autofree char *stem = g_strndup(path, strlen(path) - strlen(kf_path_get_extension(path)));
    for (size_t i = 0; kf_has_extension(path, "mov") && i < G_N_ELEMENTS(image_extensions); i++) {
        g_autofree char *image_path = g_strconcat(stem, image_extensions[i], nullptr);
        if (g_file_test(image_path, G_FILE_TEST_IS_REGULAR))
            return true;
    }
    return false;
}

static void scan_non_image(directory_scan *scan, const char *path, const char *dir,
                           const char *relative_path)
{
    if (!is_video(path))
        count_skipped(&scan->others, relative_path);
    else if (is_live_photo_video(path))
        count_skipped(&scan->live_videos, relative_path);
    else if (scan->options->clips)
        add_entry(scan->entries, path, dir, true);
    else
        count_skipped(&scan->videos, relative_path);
}

/* NOLINTNEXTLINE(misc-no-recursion): PATH_MAX bounds the depth */
static bool scan_directory(directory_scan *scan, const char *directory, const char *dir,
                           kf_error *err)
{
    if (!g_hash_table_add(scan->visited, kf_path_resolve(directory)))
        return true;
    g_autoptr(GPtrArray) names = kf_list_directory(directory, err);
    g_autofree char *parent = g_path_get_dirname(dir);
    bool has_images = false;
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(directory, name, nullptr);
        g_autofree char *relative_path =
            strcmp(dir, ".") == 0 ? g_strdup(name) : g_build_filename(dir, name, nullptr);
        if (kf_is_directory(path)) {
            if (scan->options->recursive && !scan_directory(scan, path, relative_path, err))
                return false;
            if (!scan->options->recursive && contains_images(path))
                count_skipped(&scan->subdirectories, relative_path);
        } else if (is_image(path, scan->selects_secondary)) {
            if (!scan->options->sequence)
                add_entry(scan->entries, path, dir, true);
            else if (!has_images)
                add_entry(scan->entries, directory, parent, strcmp(dir, ".") != 0);
            has_images = true;
        } else if (!is_sidecar(path)) {
            scan_non_image(scan, path, dir, relative_path);
        }
    }
    return names;
}

static void report_skipped(GPtrArray *notes, const char *directory, const skip_counter *counter,
                           const char *singular, const char *plural, const char *hint)
{
    if (counter->count && notes)
        g_ptr_array_add(notes,
                        g_strdup_printf("%s: skipped %u %s (%s%s)%s", directory, counter->count,
                                        counter->count == 1 ? singular : plural, counter->first,
                                        counter->count == 1 ? "" : ", ...", hint));
}

static void reset_scan(directory_scan *scan)
{
    skip_counter *counters[] = { &scan->others, &scan->videos, &scan->live_videos,
                                 &scan->subdirectories };
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++) {
        g_free(counters[i]->first);
        *counters[i] = (skip_counter){ 0 };
    }
    g_hash_table_remove_all(scan->visited);
}

static bool scan_root(directory_scan *scan, const char *directory, kf_error *err)
{
    const guint first = scan->entries->len;
    const bool ok = scan_directory(scan, directory, ".", err);
    if (!ok || scan->entries->len > first)
        return ok;
    reset_scan(scan);
    scan->selects_secondary = true;
    return scan_directory(scan, directory, ".", err);
}

bool kf_scan_input(const char *input, const kf_scan_options *options, GPtrArray *entries,
                   GPtrArray *notes, kf_error *err)
{
    if (strcmp(input, "-") == 0 || !kf_is_directory(input)) {
        add_entry(entries, input, ".", false);
        return true;
    }
    g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    directory_scan scan = { .options = options, .entries = entries, .visited = visited };
    const guint first = entries->len;
    const bool ok =
        scan_root(&scan, input, err) &&
        (entries->len > first ||
         kf_fail(err, KF_ERR_INPUT, "%s: contains no images; %s", input,
                 scan.videos.count           ? "add --clips for its videos"
                 : scan.subdirectories.count ? "add --recursive for those in its subdirectories"
                                             : "name the directory that contains them"));
    if (ok) {
        report_skipped(notes, input, &scan.others, "file of another type", "files of other types",
                       "");
        report_skipped(notes, input, &scan.videos, "file with video", "files with video",
                       "; --clips includes them");
        report_skipped(notes, input, &scan.live_videos, "video of Live Photos",
                       "videos of Live Photos", "");
        report_skipped(notes, input, &scan.subdirectories, "subdirectory with images",
                       "subdirectories with images", "; --recursive includes them");
    }
    if (ok && options->sort == KF_SORT_DATE)
        kf_sort_by_date(entries, first);
    reset_scan(&scan);
    return ok;
}

static void add_frames(const char *directory, const GPtrArray *names, bool selects_secondary,
                       GPtrArray *paths)
{
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(directory, names->pdata[i], nullptr);
        if (!kf_is_directory(path) && is_image(path, selects_secondary))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
}

bool kf_scan_sequence_frames(const char *directory, GPtrArray *paths, kf_error *err)
{
    g_autoptr(GPtrArray) names = kf_list_directory(directory, err);
    const guint first = paths->len;
    add_frames(directory, names, false, paths);
    if (paths->len == first)
        add_frames(directory, names, true, paths);
    return names &&
           (paths->len > first ||
            kf_fail(err, KF_ERR_INPUT,
                    "%s: contains no images; name the directory that contains them", directory));
}

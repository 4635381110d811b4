#include "decode/image/vector.h"

#include "decode/image/image_truncation.h"
#include "util/file.h"
#include "util/limits.h"
#include "util/module.h"

#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <math.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns -1 and sets errno on failure. */
static int open_input(kf_vector_file file)
{
    if (file.is_regular_file)
        return open(file.name, O_RDONLY | O_CLOEXEC);
    const int fd = memfd_create("input", MFD_CLOEXEC);
    const int error_number = fd < 0 ? 0
                                    : kf_write_all(fd, g_bytes_get_data(file.contents, nullptr),
                                                   g_bytes_get_size(file.contents));
    if (!error_number)
        return fd;
    close(fd);
    errno = error_number;
    return -1;
}

/* Returns 0 or an errno value. */
static int spawn_rasterizer(kf_vector_file file, const char *arguments, int output_fd, pid_t *pid)
{
    const int input_fd = open_input(file);
    if (input_fd < 0)
        return errno;
    g_autofree char *path = kf_get_private_file_path("rasterizer");
    g_autofree char *command = g_strconcat("rasterizer", arguments, nullptr);
    g_auto(GStrv) argv = g_strsplit(command, " ", -1);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input_fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    const int error_number = posix_spawn(pid, path, &actions, nullptr, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(input_fd);
    return error_number;
}

static bool fail_to_start(const char *name, const char *cause, kf_error *err)
{
    return kf_fail(err, KF_ERR_OUTPUT,
                   "%s: cannot run lib/kfade/rasterizer (%s); raise the limits (ulimit -v, -u), or "
                   "install kfade and its libraries again",
                   name, cause);
}

static bool fail_too_complex(const char *name, const char *cause, kf_error *err)
{
    return kf_fail(err, KF_ERR_INPUT,
                   "%s: is too complex to draw (%s); simplify it, or export it as PNG", name,
                   cause);
}

static char *copy_cause(GBytes *output)
{
    return g_strndup(g_bytes_get_data(output, nullptr), g_bytes_get_size(output));
}

static bool check_exit_status(kf_vector_file file, int status, GBytes *output, kf_error *err)
{
    if (WIFSIGNALED(status))
        return fail_too_complex(file.name,
                                WTERMSIG(status) == SIGXCPU
                                    ? "it exceeds the time limit"
                                    : "it is nested too deeply, or exceeds a resource limit",
                                err);
    switch (WEXITSTATUS(status)) {
    case KF_RASTERIZER_OK:
        return true;
    case KF_RASTERIZER_TOO_NESTED:
        return fail_too_complex(file.name, "its forms are nested too deeply", err);
    case KF_RASTERIZER_ENCRYPTED:
        return kf_fail(err, KF_ERR_INPUT, "%s: is an encrypted PDF; save a copy without a password",
                       file.name);
    case KF_RASTERIZER_EXTERNAL_LINK: {
        g_autofree char *link = copy_cause(output);
        return kf_fail(err, KF_ERR_INPUT,
                       "%s: links to '%s', but an SVG may not open another file or a URL; embed "
                       "what it links to, or export the SVG as PNG",
                       file.name, link);
    }
    case KF_RASTERIZER_HTML_TEXT:
        return kf_fail(err, KF_ERR_INPUT,
                       "%s: has HTML text in a foreignObject, which cannot be drawn; export it "
                       "with SVG text, or as PNG",
                       file.name);
    case KF_RASTERIZER_CORRUPT: {
        g_autofree char *cause = copy_cause(output);
        return kf_fail_corrupt_image(err, file.name, kf_detect_image_format(file.contents), cause);
    }
    default:
        return fail_to_start(file.name, "it exited early", err);
    }
}

/* Each of `arguments` is preceded by a space. Returns the rasterizer's output. */
static GBytes *run_rasterizer(kf_vector_file file, const char *arguments, kf_error *err)
{
    int pipe_fds[2];
    if (pipe2(pipe_fds, O_CLOEXEC) != 0) {
        fail_to_start(file.name, g_strerror(errno), err);
        return nullptr;
    }
    pid_t pid = 0;
    const int error_number = spawn_rasterizer(file, arguments, pipe_fds[1], &pid);
    close(pipe_fds[1]);
    g_autoptr(GBytes) output = kf_file_read_descriptor(pipe_fds[0], file.name, err);
    close(pipe_fds[0]);
    int status = 0;
    const bool ok = error_number ? fail_to_start(file.name, g_strerror(error_number), err)
                    : TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0
                        ? fail_to_start(file.name, g_strerror(errno), err)
                        : output && check_exit_status(file, status, output, err);
    return ok ? g_steal_pointer(&output) : nullptr;
}

static bool check_page_size(const char *name, kf_vector_size size, kf_error *err)
{
    if (!(size.width > 0 && size.height > 0))
        return kf_fail(err, KF_ERR_INPUT, "%s: has a width or height of 0; export it again", name);
    return ceil(size.width) * ceil(size.height) <= KF_MAX_INPUT_PIXELS ||
           kf_fail(err, KF_ERR_INPUT,
                   "%s: %.0fx%.0f exceeds 2^28 pixels for an input; scale it down", name,
                   size.width, size.height);
}

static kf_size scale_to_pixels(kf_vector_size size, double scale)
{
    return (kf_size){ (int)MAX(lround(size.width * scale), 1),
                      (int)MAX(lround(size.height * scale), 1) };
}

static kf_size convert_to_pixels(kf_vector_size size, bool is_pdf)
{
    return scale_to_pixels(
        size,
        is_pdf ? MIN(1920 / MAX(size.width, size.height), 1080 / MIN(size.width, size.height)) : 1);
}

GArray *kf_vector_measure(kf_vector_file file, kf_picture_header *header, kf_error *err)
{
    const kf_image_format format = kf_detect_image_format(file.contents);
    if (kf_is_truncated(file.contents, format)) {
        kf_fail_corrupt_image(err, file.name, format, KF_TRUNCATED_MESSAGE);
        return nullptr;
    }
    g_autoptr(GBytes) output = run_rasterizer(file, "", err);
    if (!output)
        return nullptr;
    g_autoptr(GArray) sizes = g_array_new(FALSE, FALSE, sizeof(kf_size));
    const kf_vector_page *pages = g_bytes_get_data(output, nullptr);
    for (size_t i = 0; i < g_bytes_get_size(output) / sizeof *pages; i++) {
        const kf_vector_size page = pages[i].size;
        if (!check_page_size(file.name, page, err))
            return nullptr;
        const kf_size size = convert_to_pixels(page, format == KF_IMAGE_FORMAT_PDF);
        g_array_append_val(sizes, size);
        if (!header || format != KF_IMAGE_FORMAT_SVG)
            continue;
        header->has_web_fonts = pages[i].has_web_fonts;
        if (size.width != page.width || size.height != page.height)
            header->exact_aspect = scale_to_pixels(
                page, KF_MAX_DIMENSION / MAX(MAX(page.width, page.height), DBL_EPSILON));
    }
    return sizes->len || kf_fail_corrupt_image(err, file.name, format, "it has no pages")
               ? g_steal_pointer(&sizes)
               : nullptr;
}

bool kf_vector_draw(kf_vector_file file, const kf_vector_request *request, kf_image *image,
                    kf_error *err)
{
    const kf_rect crop = request->crop;
    const bool is_pdf = kf_detect_image_format(file.contents) == KF_IMAGE_FORMAT_PDF;
    g_autofree char *arguments =
        g_strdup_printf(" %d %d %d %d %d %d %d", request->page_index, request->scaled.width,
                        request->scaled.height, crop.x, crop.y, crop.size.width, crop.size.height);
    g_autoptr(GBytes) pixels = run_rasterizer(file, arguments, err);
    if (!pixels ||
        !kf_image_reserve(image, crop.size, kf_format_rgb(is_pdf ? KF_RGB : KF_RGBA, 8), err))
        return false;
    if (g_bytes_get_size(pixels) != kf_image_get_data_size(image))
        return fail_to_start(file.name, "its output is incomplete", err);
    memcpy(image->planes[0], g_bytes_get_data(pixels, nullptr), g_bytes_get_size(pixels));
    return true;
}

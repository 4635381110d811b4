/* Measures or draws the PDF or SVG file on standard input, by the protocol in
 * decode/image/vector.h. A few hundred bytes of either format can overflow a renderer's stack or
 * run for ever, so this is a separate process with resource limits. */
#include "decode/image/vector.h"
#include "format/svg/svg_resources.h"
#include "util/file.h"

#include <dlfcn.h>
#include <librsvg/rsvg.h>
#include <poppler.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

[[noreturn]] static void exit_with_error(kf_rasterizer_status status, const char *cause)
{
    kf_write_all(STDOUT_FILENO, cause, strcspn(cause, "\n"));
    _exit((int)status);
}

static void lower_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    if (getrlimit((unsigned)resource, &limit) == 0 && value < limit.rlim_cur) {
        limit.rlim_cur = value;
        setrlimit((unsigned)resource, &limit);
    }
}

static void limit_resources([[maybe_unused]] kf_size output_size)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_CPU, KF_MAX_RASTERIZER_SECONDS);
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer) /* shadow memory */
    constexpr rlim_t BASE_SIZE = 1 << 30;
    constexpr rlim_t LAYER_COUNT = 16;
    lower_limit(RLIMIT_DATA, BASE_SIZE + LAYER_COUNT * KF_RGBA * kf_size_get_area(output_size));
#endif
}

static uint64_t remaining_save_count = UINT64_MAX;

/* Forms that each draw the next one twice take exponential time, and poppler has no limit or
 * callback for that. It saves cairo's state for each form, so this interposed function counts
 * them. If a version of poppler does not, the CPU limit still applies. */
[[gnu::visibility("default")]] void cairo_save(cairo_t *cr)
{
    static void (*save_state)(cairo_t *);
    if (!save_state)
        *(void **)&save_state = dlsym(RTLD_NEXT, "cairo_save");
    if (remaining_save_count-- == 0)
        exit_with_error(KF_RASTERIZER_TOO_NESTED, "");
    save_state(cr);
}

static PopplerDocument *open_pdf(GBytes *file)
{
    GError *error = nullptr;
    PopplerDocument *document = poppler_document_new_from_bytes(file, nullptr, &error);
    if (!document)
        exit_with_error(g_error_matches(error, POPPLER_ERROR, POPPLER_ERROR_ENCRYPTED)
                            ? KF_RASTERIZER_ENCRYPTED
                            : KF_RASTERIZER_CORRUPT,
                        error->message);
    return document;
}

static PopplerPage *open_page(PopplerDocument *document, int index, kf_vector_size *size)
{
    PopplerPage *page = poppler_document_get_page(document, index);
    if (!page)
        exit_with_error(KF_RASTERIZER_CORRUPT, "a page is missing");
    poppler_page_get_size(page, &size->width, &size->height);
    return page;
}

/* Without a base URL, librsvg resolves only data: URLs. */
static RsvgHandle *open_svg(GBytes *file, kf_vector_size *size)
{
    constexpr double CSS_DPI = 96;
    GError *error = nullptr;
    RsvgHandle *svg =
        rsvg_handle_new_from_data(g_bytes_get_data(file, nullptr), g_bytes_get_size(file), &error);
    if (!svg)
        exit_with_error(KF_RASTERIZER_CORRUPT, error->message);
    rsvg_handle_set_dpi(svg, CSS_DPI);
    if (rsvg_handle_get_intrinsic_size_in_pixels(svg, &size->width, &size->height))
        return svg;
    gboolean has_view_box = FALSE;
    RsvgRectangle view_box;
    rsvg_handle_get_intrinsic_dimensions(svg, nullptr, nullptr, nullptr, nullptr, &has_view_box,
                                         &view_box);
    const kf_vector_size css_default = { 300, 150 };
    *size = has_view_box ? (kf_vector_size){ view_box.width, view_box.height } : css_default;
    return svg;
}

/* Returns whether the SVG has web fonts. */
static bool check_svg_resources(GBytes *file)
{
    constexpr size_t MAX_LINK_LENGTH = 200;
    kf_svg_resources resources;
    if (!kf_svg_scan_resources(file, &resources))
        exit_with_error(KF_RASTERIZER_CORRUPT, "its links cannot be checked");
    const char *link = resources.external_link;
    if (link)
        exit_with_error(KF_RASTERIZER_EXTERNAL_LINK,
                        g_utf8_make_valid(link, (gssize)strnlen(link, MAX_LINK_LENGTH)));
    if (resources.has_html_text)
        exit_with_error(KF_RASTERIZER_HTML_TEXT, "");
    return resources.has_web_fonts;
}

static void write_pages(GBytes *file, bool is_pdf)
{
    PopplerDocument *document = is_pdf ? open_pdf(file) : nullptr;
    const int page_count = is_pdf ? poppler_document_get_n_pages(document) : 1;
    kf_vector_page *pages = g_new0(kf_vector_page, (size_t)page_count);
    for (int i = 0; i < page_count; i++) {
        kf_vector_size *size = &pages[i].size;
        g_object_unref(is_pdf ? (void *)open_page(document, i, size) : open_svg(file, size));
        pages[i].has_web_fonts = !is_pdf && check_svg_resources(file);
    }
    kf_write_all(STDOUT_FILENO, pages, (size_t)page_count * sizeof *pages);
    g_free(pages);
}

static void set_transform(cairo_t *context, const kf_vector_request *request, kf_vector_size size)
{
    cairo_translate(context, -request->crop.x, -request->crop.y);
    cairo_scale(context, request->scaled.width / size.width, request->scaled.height / size.height);
}

static void draw_pdf(GBytes *file, const kf_vector_request *request, cairo_t *context)
{
    kf_vector_size size;
    PopplerPage *page = open_page(open_pdf(file), request->page_index, &size);
    set_transform(context, request, size);
    /* A plot may draw one form for each of a million points, but then its file is large too. */
    enum { BASE_SAVE_COUNT = 200000, SAVES_PER_BYTE = 64 };
    remaining_save_count = BASE_SAVE_COUNT + (uint64_t)SAVES_PER_BYTE * g_bytes_get_size(file);
    poppler_page_render(page, context);
    /* A page is an isolated group: its blend modes must not see the paper. */
    cairo_set_operator(context, CAIRO_OPERATOR_DEST_OVER);
    cairo_set_source_rgb(context, 1, 1, 1);
    cairo_paint(context);
}

static void draw_svg(GBytes *file, const kf_vector_request *request, cairo_t *context)
{
    kf_vector_size size;
    GError *error = nullptr;
    RsvgHandle *svg = open_svg(file, &size);
    set_transform(context, request, size);
    if (!rsvg_handle_render_document(svg, context,
                                     &(RsvgRectangle){ 0, 0, size.width, size.height }, &error))
        exit_with_error(KF_RASTERIZER_CORRUPT, error->message);
}

/* Converts cairo's premultiplied BGRA in place to RGB or straight RGBA. */
static void convert_pixels(uint8_t *pixels, size_t pixel_count, size_t channel_count)
{
    for (size_t i = 0; i < pixel_count; i++) {
        const uint8_t *bgra = pixels + i * KF_RGBA;
        uint8_t rgba[] = { bgra[2], bgra[1], bgra[0], bgra[3] };
        const int alpha = rgba[KF_RGB];
        for (int channel = 0; alpha > 0 && alpha < UINT8_MAX && channel < KF_RGB; channel++)
            rgba[channel] =
                (uint8_t)MIN((rgba[channel] * UINT8_MAX + alpha / 2) / alpha, UINT8_MAX);
        memcpy(pixels + i * channel_count, rgba, sizeof rgba);
    }
}

static void write_pixels(GBytes *file, bool is_pdf, const kf_vector_request *request)
{
    const kf_size size = request->crop.size;
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, size.width, size.height);
    cairo_t *context = cairo_create(surface);
    /* The default follows the desktop's font settings, and may be subpixel. */
    cairo_font_options_t *font_options = cairo_font_options_create();
    cairo_font_options_set_antialias(font_options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(context, font_options);
    if (cairo_status(context) == CAIRO_STATUS_SUCCESS)
        (is_pdf ? draw_pdf : draw_svg)(file, request, context);
    if (cairo_status(context) != CAIRO_STATUS_SUCCESS)
        exit_with_error(KF_RASTERIZER_CORRUPT, cairo_status_to_string(cairo_status(context)));
    cairo_surface_flush(surface);
    uint8_t *pixels = cairo_image_surface_get_data(surface);
    const size_t channel_count = is_pdf ? KF_RGB : KF_RGBA;
    convert_pixels(pixels, kf_size_get_area(size), channel_count);
    kf_write_all(STDOUT_FILENO, pixels, kf_size_get_area(size) * channel_count);
}

int main(int argc, char **argv)
{
    kf_vector_request request = { 0 };
    int *fields[] = { &request.page_index,      &request.scaled.width, &request.scaled.height,
                      &request.crop.x,          &request.crop.y,       &request.crop.size.width,
                      &request.crop.size.height };
    const bool draws = argc == 1 + G_N_ELEMENTS(fields);
    for (size_t i = 0; draws && i < G_N_ELEMENTS(fields); i++)
        *fields[i] = (int)g_ascii_strtoll(argv[1 + i], nullptr, 10);
    limit_resources(request.crop.size);
    kf_error err;
    GBytes *file = kf_file_read_descriptor(STDIN_FILENO, "standard input", &err);
    if (!file)
        exit_with_error(KF_RASTERIZER_CORRUPT, err.message);
    const bool is_pdf = kf_detect_image_format(file) == KF_IMAGE_FORMAT_PDF;
    if (draws)
        write_pixels(file, is_pdf, &request);
    else
        write_pages(file, is_pdf);
    _exit(KF_RASTERIZER_OK); /* the process's exit frees everything */
}

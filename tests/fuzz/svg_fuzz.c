#include "fuzz.h"

#include "format/svg/css_scanner.h"
#include "format/svg/svg_resources.h"

#include <libxml/parser.h>

static void assert_url_is_in_source(void *css, const char *name, const char *url)
{
    g_assert(*name && strstr(css, url));
}

static void ignore_message(void *, const char *, ...)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    xmlSetGenericErrorFunc(nullptr, ignore_message);
    g_autofree char *css = g_strndup((const char *)data, size);
    kf_css_scan_urls(css, assert_url_is_in_source, css);
    g_autoptr(GBytes) file = g_bytes_new_static(data, size);
    kf_svg_resources resources;
    const bool is_xml = kf_svg_scan_resources(file, &resources);
    const char *link = resources.external_link;
    g_assert(!link || (is_xml && *link && *link != '#'));
    g_free(resources.external_link);
    return 0;
}

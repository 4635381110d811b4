#include "format/svg/svg_resources.h"

#include "format/svg/css_scanner.h"
#include "util/string_utils.h"

#include <libxml/entities.h>
#include <libxml/parser.h>

#define LINKING_ELEMENTS                                                                           \
    "image feImage use pattern linearGradient radialGradient filter textPath tref include"
#define LINKING_PROPERTIES                                                                         \
    "fill stroke filter mask mask-image clip-path marker marker-start marker-mid marker-end"

typedef struct svg_scanner {
    kf_svg_resources *resources;
    GQueue data_urls; /* not yet scanned; owned */
    bool has_text;
} svg_scanner;

typedef xmlChar xml_string;
static void free_xml_string(xml_string *text)
{
    xmlFree(text);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xml_string, free_xml_string)

static void scan_link(svg_scanner *scanner, const char *link)
{
    g_autofree char *url = g_strstrip(g_strdup(link ? link : ""));
    if (g_ascii_strncasecmp(url, "data:", strlen("data:")) == 0)
        g_queue_push_tail(&scanner->data_urls, g_steal_pointer(&url));
    else if (*url && *url != '#' && !scanner->resources->external_link)
        scanner->resources->external_link = g_steal_pointer(&url);
}

static void scan_style_sheet_link(svg_scanner *scanner, const char *url)
{
    /* Their style sheets have only @font-face rules, which librsvg would ignore. */
    static const char font_services[] =
        "^\\s*(https?:)?//(fonts\\.(googleapis\\.com|bunny\\.net|cdnfonts\\.com)|"
        "use\\.typekit\\.net|api\\.fontshare\\.com)/";
    if (kf_matches_regex(font_services, url))
        scanner->resources->has_web_fonts = true;
    else
        scan_link(scanner, url);
}

static void scan_css_url(void *context, const char *name, const char *url)
{
    svg_scanner *scanner = context;
    if (strcmp(name, "@import") == 0)
        scan_style_sheet_link(scanner, url);
    else if (strcmp(name, "src") == 0)
        scanner->resources->has_web_fonts = true;
    else if (kf_list_contains_word(name, LINKING_PROPERTIES))
        scan_link(scanner, url);
}

static bool has_name(const xmlNode *node, const char *name)
{
    return xmlStrEqual(node->name, BAD_CAST name);
}

static bool is_style_sheet_link(const xmlNode *element)
{
    g_autoptr(xml_string) relation = xmlGetProp(element, BAD_CAST "rel");
    return has_name(element, "link") && kf_matches_regex("^\\s*stylesheet\\s*$", (char *)relation);
}

static void scan_attribute(svg_scanner *scanner, const xmlNode *element, const xmlAttr *attribute)
{
    const char *name = (const char *)attribute->name;
    g_autoptr(xml_string) content = xmlNodeGetContent((const xmlNode *)attribute);
    const char *value = content ? (const char *)content : "";
    if (strcmp(name, "style") == 0) {
        kf_css_scan_urls(value, scan_css_url, scanner);
    } else if (strcmp(name, "href") == 0) {
        if (is_style_sheet_link(element))
            scan_style_sheet_link(scanner, value);
        else if (kf_list_contains_word((const char *)element->name, LINKING_ELEMENTS))
            scan_link(scanner, value);
    } else if (strchr(value, '(') && kf_list_contains_word(name, LINKING_PROPERTIES)) {
        g_autofree char *declaration = g_strconcat(name, ":", value, nullptr);
        kf_css_scan_urls(declaration, scan_css_url, scanner);
    }
}

static void scan_element(svg_scanner *scanner, const xmlNode *element)
{
    for (const xmlAttr *attribute = element->properties; attribute; attribute = attribute->next)
        scan_attribute(scanner, element, attribute);
    scanner->has_text |= has_name(element, "text");
    const bool is_style = has_name(element, "style");
    const bool is_html = has_name(element, "foreignObject") && !has_name(element->parent, "switch");
    g_autoptr(xml_string) content = is_style || is_html ? xmlNodeGetContent(element) : nullptr;
    if (content && is_style)
        kf_css_scan_urls((const char *)content, scan_css_url, scanner);
    else if (content)
        scanner->resources->has_html_text |= kf_matches_regex("\\S", (char *)content);
}

/* The content of an xml-stylesheet instruction has the syntax of attributes. */
static void scan_style_sheet_instruction(svg_scanner *scanner, const xmlNode *instruction)
{
    const char *content = (const char *)instruction->content;
    g_auto(GStrv) parts = g_regex_split_simple("(?:^|\\s)href\\s*=\\s*(?|\"([^\"]*)\"|'([^']*)')",
                                               content ? content : "", G_REGEX_RAW, 0);
    if (parts[0] && !kf_matches_regex("(^|\\s)alternate\\s*=\\s*.yes", content))
        scan_style_sheet_link(scanner, parts[1]);
}

static void scan_node(svg_scanner *scanner, const xmlNode *node)
{
    if (node->type == XML_ELEMENT_NODE) {
        scan_element(scanner, node);
    } else if (node->type == XML_PI_NODE && has_name(node, "xml-stylesheet")) {
        scan_style_sheet_instruction(scanner, node);
    } else if (node->type == XML_ENTITY_REF_NODE) {
        const xmlEntity *entity = xmlGetDocEntity(node->doc, node->name);
        if (entity && entity->etype == XML_EXTERNAL_GENERAL_PARSED_ENTITY)
            scan_link(scanner, (const char *)entity->SystemID);
    }
}

/* These parser options load no DTD and no external entity. */
static bool scan_document(svg_scanner *scanner, GBytes *file)
{
    xmlDoc *document =
        xmlReadMemory(g_bytes_get_data(file, nullptr), (int)MIN(g_bytes_get_size(file), INT_MAX),
                      nullptr, nullptr, XML_PARSE_NONET | XML_PARSE_HUGE | XML_PARSE_RECOVER);
    if (!document)
        return false;
    /* The content of an entity is visited once, in its declaration. */
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_ptr_array_add(stack, document->children);
    while (stack->len) {
        const xmlNode *node = g_ptr_array_steal_index(stack, stack->len - 1);
        if (!node)
            continue;
        scan_node(scanner, node);
        g_ptr_array_add(stack, node->next);
        if (node->type == XML_ELEMENT_NODE || node->type == XML_DTD_NODE ||
            node->type == XML_ENTITY_DECL)
            g_ptr_array_add(stack, node->children);
    }
    xmlFreeDoc(document);
    return true;
}

/* An embedded style sheet or SVG may have links of its own. */
static void scan_data_url(svg_scanner *scanner, const char *url)
{
    const char *comma = strchr(url, ',');
    if (!comma)
        return;
    g_autofree char *header = g_strndup(url, (size_t)(comma - url));
    const bool is_css = kf_matches_regex("^data:text/css", header);
    if (!is_css && !kf_matches_regex("^data:image/svg", header))
        return;
    char *unescaped = g_uri_unescape_string(comma + 1, nullptr);
    g_autofree char *text = unescaped ? unescaped : g_strdup(comma + 1);
    if (kf_matches_regex(";\\s*base64$", header)) {
        gsize size = 0;
        g_autofree char *decoded = (char *)g_base64_decode(text, &size);
        g_free(text);
        text = g_strndup(decoded, size);
    }
    g_autoptr(GBytes) file = g_bytes_new_static(text, strlen(text));
    if (is_css)
        kf_css_scan_urls(text, scan_css_url, scanner);
    else
        scan_document(scanner, file);
}

bool kf_svg_scan_resources(GBytes *file, kf_svg_resources *resources)
{
    *resources = (kf_svg_resources){};
    svg_scanner scanner = { .resources = resources };
    const bool ok = scan_document(&scanner, file);
    for (char *url; (url = g_queue_pop_head(&scanner.data_urls)); g_free(url))
        scan_data_url(&scanner, url);
    resources->has_web_fonts &= scanner.has_text;
    return ok;
}

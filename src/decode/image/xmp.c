#include "decode/image/xmp.h"

#include <string.h>

typedef struct property_search {
    const char *name;
    char *value;
} property_search;

static void handle_element(GMarkupParseContext *, const char *, const char **names,
                           const char **values, void *data, GError **)
{
    property_search *search = data;
    for (size_t i = 0; names[i] && !search->value; i++) {
        if (strcmp(names[i], search->name) == 0)
            search->value = g_strdup(values[i]);
    }
}

/* A localised value is nested two elements deeper, in rdf:Alt and rdf:li. */
static void handle_text(GMarkupParseContext *context, const char *text, gsize length, void *data,
                        GError **)
{
    property_search *search = data;
    g_autofree char *value = g_strstrip(g_strndup(text, length));
    for (const GSList *element = g_markup_parse_context_get_element_stack(context);
         element && !search->value && *value; element = element->next) {
        if (strcmp(element->data, search->name) == 0)
            search->value = g_strdup(value);
    }
}

char *kf_xmp_get_property(GBytes *xmp, const char *name)
{
    constexpr int MAX_PARSE_SIZE = 1 << 16; /* the rest is edit history */
    static const GMarkupParser parser = { .start_element = handle_element, .text = handle_text };
    if (!xmp || !g_bytes_get_size(xmp))
        return nullptr;
    property_search search = { .name = name };
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &search, nullptr);
    g_markup_parse_context_parse(context, g_bytes_get_data(xmp, nullptr),
                                 (gssize)MIN(g_bytes_get_size(xmp), MAX_PARSE_SIZE), nullptr);
    return search.value;
}

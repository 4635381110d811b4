#include "text/fonts.h"

#include "util/path.h"
#include "util/string_utils.h"

#include <errno.h>
#include <fontconfig/fontconfig.h>
#include <pango/pangocairo.h>
#include <pango/pangofc-fontmap.h>
#include <unistd.h>

/* Caches the last requested font. The next job in a batch may request another. */
static struct {
    char *font;
    PangoContext *context;
} font_cache;

static bool has_family(PangoFontMap *map, const char *name)
{
    g_autofree char *lowercase_name = g_ascii_strdown(name, -1);
    g_autofree PangoFontFamily **families = nullptr;
    int family_count = 0;
    pango_font_map_list_families(map, &families, &family_count);
    bool found = kf_list_contains_word(lowercase_name, "sans sans-serif serif monospace");
    for (int i = 0; i < family_count; i++)
        found |= g_ascii_strcasecmp(pango_font_family_get_name(families[i]), name) == 0;
    return found;
}

/* Fontconfig would silently substitute a missing font. */
static PangoFontDescription *find_font_by_name(PangoFontMap *map, const char *name, kf_error *err)
{
    /* A trailing comma stops Pango parsing the "Roman" of "Times New Roman" as a style. */
    g_autofree char *description_string =
        g_strconcat(name, has_family(map, name) ? "," : "", nullptr);
    g_autoptr(PangoFontDescription) description =
        pango_font_description_from_string(description_string);
    const char *family = pango_font_description_get_family(description);
    if (family && has_family(map, family))
        return g_steal_pointer(&description);
    kf_fail(err, KF_ERR_INPUT,
            "--font %s: no such font is installed; give a name from fc-list, or a font file", name);
    return nullptr;
}

static PangoFontDescription *load_font_file(PangoFontMap *map, const char *path, kf_error *err)
{
    if (access(path, R_OK) != 0) {
        kf_fail_reading(err, path, errno);
        return nullptr;
    }
    int face_count = 0;
    FcPattern *pattern = FcFreeTypeQuery((const FcChar8 *)path, 0, nullptr, &face_count);
    FcConfig *config = pattern ? FcInitLoadConfigAndFonts() : nullptr;
    PangoFontDescription *description = nullptr;
    if (config && FcConfigAppFontAddFile(config, (const FcChar8 *)path)) {
        pango_fc_font_map_set_config(PANGO_FC_FONT_MAP(map), config);
        description = pango_fc_font_description_from_pattern(pattern, FALSE);
    } else {
        kf_fail(err, KF_ERR_INPUT, "%s: is not a font; give a TrueType or OpenType file", path);
    }
    g_clear_pointer(&config, FcConfigDestroy);
    g_clear_pointer(&pattern, FcPatternDestroy);
    return description;
}

static PangoContext *create_context(const char *font, kf_error *err)
{
    g_autoptr(PangoFontMap) map = pango_cairo_font_map_new();
    const bool is_file = strchr(font, '/') || kf_has_extension(font, "ttf otf ttc woff") ||
                         g_file_test(font, G_FILE_TEST_IS_REGULAR);
    g_autoptr(PangoFontDescription) description =
        (is_file ? load_font_file : find_font_by_name)(map, font, err);
    if (!description)
        return nullptr;
    PangoContext *context = pango_font_map_create_context(map);
    pango_context_set_font_description(context, description);
    /* Output must not depend on the desktop's font settings or locale. */
    pango_context_set_language(context, pango_language_from_string("en"));
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    return context;
}

PangoLayout *kf_create_text_layout(const char *font, kf_error *err)
{
    font = font ? font : "sans-serif";
    if (!font_cache.context || strcmp(font, font_cache.font) != 0) {
        g_clear_object(&font_cache.context);
        g_free(font_cache.font);
        font_cache.font = g_strdup(font);
        font_cache.context = create_context(font, err);
    }
    return font_cache.context ? pango_layout_new(font_cache.context) : nullptr;
}

static const char *suggest_font_package(gunichar character)
{
    switch (g_unichar_get_script(character)) {
    case G_UNICODE_SCRIPT_HAN:
    case G_UNICODE_SCRIPT_HIRAGANA:
    case G_UNICODE_SCRIPT_KATAKANA:
    case G_UNICODE_SCRIPT_HANGUL:
    case G_UNICODE_SCRIPT_BOPOMOFO:
        return "fonts-noto-cjk";
    case G_UNICODE_SCRIPT_COMMON:
        if (g_unichar_type(character) == G_UNICODE_OTHER_SYMBOL)
            return "fonts-noto-color-emoji";
        return g_unichar_iswide(character) ? "fonts-noto-cjk" : "fonts-noto-core";
    default:
        return "fonts-noto-core";
    }
}

static gunichar find_missing_glyph(PangoLayout *layout)
{
    for (const GSList *line = pango_layout_get_lines_readonly(layout); line; line = line->next) {
        for (const GSList *run = ((PangoLayoutLine *)line->data)->runs; run; run = run->next) {
            const PangoGlyphString *glyphs = ((PangoGlyphItem *)run->data)->glyphs;
            for (int i = 0; i < glyphs->num_glyphs; i++) {
                const PangoGlyph glyph = glyphs->glyphs[i].glyph;
                if (glyph != PANGO_GLYPH_EMPTY && (glyph & PANGO_GLYPH_UNKNOWN_FLAG))
                    return glyph & ~PANGO_GLYPH_UNKNOWN_FLAG;
            }
        }
    }
    return 0;
}

bool kf_check_glyphs(PangoLayout *layout, const char *name, kf_error *err)
{
    const gunichar missing = find_missing_glyph(layout);
    char utf8[8] = "";
    g_unichar_to_utf8(missing, utf8);
    return !missing ||
           kf_fail(err, KF_ERR_INPUT,
                   "%s: no font has '%s' (U+%04X); install one, such as %s, or give --font FILE",
                   name, utf8, missing, suggest_font_package(missing));
}

void kf_list_layout_font_files(PangoLayout *layout, GPtrArray *paths)
{
    g_autoptr(PangoLayoutIter) iterator = pango_layout_get_iter(layout);
    do {
        const PangoLayoutRun *run = pango_layout_iter_get_run_readonly(iterator);
        if (!run || !PANGO_IS_FC_FONT(run->item->analysis.font))
            continue;
        const FcPattern *pattern =
            pango_fc_font_get_pattern(PANGO_FC_FONT(run->item->analysis.font));
        FcChar8 *path = nullptr;
        if (FcPatternGetString(pattern, FC_FILE, 0, &path) == FcResultMatch &&
            !g_ptr_array_find_with_equal_func(paths, path, g_str_equal, nullptr))
            g_ptr_array_add(paths, g_strdup((const char *)path));
    } while (pango_layout_iter_next_run(iterator));
}

#include "cli/console/help.h"

#include "cli/console/console.h"
#include "util/string_utils.h"

#include <glib.h>

enum { HELP_COLUMN = 26, LINE_COLUMNS = 80 };

/* `text` must contain a newline. */
static int get_column(const GString *text)
{
    return (int)strlen(strrchr(text->str, '\n') + 1);
}

static void append_option(GString *text, const kf_option *option)
{
    if (option->short_name)
        g_string_append_printf(text, "  -%c,", option->short_name);
    g_string_append_printf(text, "%*s--%s%s%s", option->short_name ? 1 : 6, "", option->name,
                           option->value_name ? " " : "",
                           option->value_name ? option->value_name : "");
    g_autofree char *help =
        option->default_value
            ? g_strdup_printf("%s (default: %s)", option->help, option->default_value)
            : g_strdup(option->help);
    g_auto(GStrv) words = g_strsplit(help, " ", -1);
    for (char **word = words; *word; word++) {
        const int column = get_column(text);
        if (word == words ? column >= HELP_COLUMN - 1 : column + (int)strlen(*word) >= LINE_COLUMNS)
            g_string_append_c(text, '\n');
        const int padding = HELP_COLUMN - get_column(text);
        g_string_append_printf(text, "%*s%s", MAX(padding, 1), "", *word);
    }
    g_string_append_c(text, '\n');
}

static const char render_introduction[] =
    "Usage: kfade-render [OPTION]... INPUT... --out PATH\n"
    "Fades images, directories of images, image sequences and clips.\n\n"
    "Fade in an image:\n"
    "  kfade-render in.png --out fade.mp4 --seconds 5\n"
    "Fade both ends of a clip:\n"
    "  kfade-render talk.mp4 --fade-in 1 --fade-out 2 -o faded.mp4\n"
    "Add a logo, and a name from 2 s to 8 s:\n"
    "  kfade-render talk.mp4 --overlay logo.png --text Ada --during 2-8 -o out.mp4\n"
    "Make a slideshow that lasts as long as its audio:\n"
    "  kfade-render holiday/ --motion auto --audio song.mp3 -s audio -o holiday.mp4\n";

static const char compare_introduction[] =
    "Usage: kfade-compare [OPTION]... EXPECTED ACTUAL\n"
    "Compares the pixels of two images, directories, .hash files or videos.\n";

/* These are listed first, and not in their groups. */
static bool is_common(const kf_option *option)
{
    return kf_list_contains_word(
        option->name, "out size seconds fade fade-in fade-out crossfade dip color audio");
}

void kf_print_help(kf_program program)
{
    g_autoptr(GString) text =
        g_string_new(program == KF_RENDER ? render_introduction : compare_introduction);
    if (program == KF_RENDER) {
        g_string_append(text, "\nCommon options:\n");
        for (const kf_option *option = kf_options; option < kf_options + KF_OPTION_COUNT;
             option++) {
            if (is_common(option))
                append_option(text, option);
        }
    }
    const char *heading = nullptr;
    for (const kf_option *option = kf_options; option < kf_options + KF_OPTION_COUNT; option++) {
        heading = option->heading ? option->heading : heading;
        if (!kf_program_has_option(option, program) || is_common(option))
            continue;
        if (heading)
            g_string_append_printf(text, "\n%s:\n", heading);
        heading = nullptr;
        append_option(text, option);
    }
    g_string_append_printf(
        text,
        "\nExit status: 0 success or equal, 1 different, 2 usage, 3 bad input, 4 failure.\n"
        "The manual is %s(1).\n",
        kf_get_program_name(program));
    kf_write_stdout(text->str);
}

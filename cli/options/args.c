#include "cli/options/args.h"

#include "cli/options/frame_times.h"
#include "cli/options/suggest.h"
#include "fs/target.h"
#include "job/geometry.h"
#include "util/limits.h"
#include "util/string_utils.h"

#include <stdio.h>
#include <string.h>

static const kf_option *find_option(const char *argument, kf_program program)
{
    for (const kf_option *option = kf_options; option < kf_options + KF_OPTION_COUNT; option++) {
        if (kf_program_has_option(option, program) &&
            (argument[1] == '-' ? strcmp(argument + 2, option->name) == 0 ||
                                      g_strcmp0(argument + 2, option->synonym) == 0
                                : argument[1] == option->short_name && !argument[2]))
            return option;
    }
    return nullptr;
}

static void append_to_list(GPtrArray **list, const char *value)
{
    if (!*list) {
        *list = g_ptr_array_new();
        g_ptr_array_add(*list, nullptr);
    }
    g_ptr_array_insert(*list, (int)(*list)->len - 1, (void *)value);
}

/* Excludes args->overlay_arguments. */
static guint count_values(const kf_args *args, int option)
{
    if (kf_is_overlay_option(&kf_options[option]))
        return 0;
    return args->lists[option] ? args->lists[option]->len - 1 : args->values[option] != nullptr;
}

static const char *get_value_at(const kf_args *args, int option, guint index)
{
    return args->lists[option] ? args->lists[option]->pdata[index] : args->values[option];
}

static char *describe_expected_value(const kf_option *option)
{
    if (option->type->expected_syntax)
        return g_strdup(option->type->expected_syntax);
    g_auto(GStrv) choices = g_strsplit(option->value_name, "|", -1);
    g_autofree char *list = g_strjoinv(", ", choices);
    return g_strconcat("one of ", list, nullptr);
}

static bool store_value(kf_args *args, const kf_option *option, const char *value, kf_error *err)
{
    const ptrdiff_t index = option - kf_options;
    if (option->repetition == KF_REPEAT_FORBIDDEN && args->values[index])
        return kf_fail(
            err, KF_ERR_USAGE,
            "--%s: is given twice, as %s and %s; give one, and make the other a job of its own",
            option->name, args->values[index], value);
    if (args->values[index] && strcmp(option->name, "title") == 0)
        return kf_fail(err, KF_ERR_USAGE,
                       "--title: is given twice; use --end-title for a closing card, or \\n for a "
                       "second line");
    if (option->repetition == KF_REPEAT_MODIFIES_OVERLAY && !args->overlay_arguments->len)
        return kf_fail(err, KF_ERR_USAGE,
                       "--%s: has no overlay to modify; put it after --overlay FILE or --text TEXT",
                       option->name);
    if (kf_is_overlay_option(option))
        g_array_append_vals(args->overlay_arguments, &(kf_argument){ option, value }, 1);
    args->values[index] = value;
    if (option->repetition == KF_REPEAT_APPENDS)
        append_to_list(&args->lists[index], value);
    return true;
}

/* "--seconds" and "--seconds=2" have an option's syntax, and "--- End ---" does not. */
static bool has_long_option_syntax(const char *argument)
{
    return g_str_has_prefix(argument, "--") &&
           g_regex_match_simple("^--$|^--[a-z0-9]+(-[a-z0-9]+)*(=|$)", argument, G_REGEX_RAW, 0);
}

/* Parses the option at **cursor, and advances *cursor if the value is the next argument. */
static bool read_option(kf_args *args, kf_program program, char *const **cursor, kf_error *err)
{
    const char *argument = **cursor;
    const bool is_long = argument[1] == '-';
    const char *attached = is_long ? strchr(argument, '=') : argument[2] ? argument + 2 : nullptr;
    g_autofree char *name =
        attached ? g_strndup(argument, (size_t)(attached - argument)) : g_strdup(argument);
    const kf_option *option = find_option(name, program);
    /* "-out x" is a typo for --out, not -o with the value "ut". */
    g_autofree char *long_form = g_strconcat("-", argument, nullptr);
    if (!option || (!is_long && attached && find_option(long_form, program)))
        return kf_fail_unknown_option(is_long ? name : argument, program, err);

    const char *value = attached ? attached + is_long : "";
    if (option->value_name && !attached) {
        value = (*cursor)[1];
        if (!value || has_long_option_syntax(value)) {
            g_autofree char *expected = describe_expected_value(option);
            return kf_fail(err, KF_ERR_USAGE, "--%s: has no value; give %s", option->name,
                           expected);
        }
        ++*cursor;
    }
    return store_value(args, option, value, err);
}

static bool overrides_option(const kf_option *option, const kf_option *other)
{
    return kf_list_contains_word(other->name, option->overrides);
}

static bool check_exclusive_options(const kf_args *args, kf_error *err)
{
    for (int a = 0; a < KF_OPTION_COUNT; a++) {
        for (int b = a + 1; args->values[a] && b < KF_OPTION_COUNT; b++) {
            if (args->values[b] && overrides_option(&kf_options[a], &kf_options[b]) &&
                overrides_option(&kf_options[b], &kf_options[a]))
                return kf_fail(err, KF_ERR_USAGE, "--%s and --%s: cannot be combined; give one",
                               kf_options[a].name, kf_options[b].name);
        }
    }
    return true;
}

bool kf_args_read(kf_args *args, kf_program program, char *const *argv, kf_error *err)
{
    *args = (kf_args){ .operands = g_ptr_array_new(),
                       .overlay_arguments = g_array_new(false, false, sizeof(kf_argument)) };
    bool options_ended = false;
    for (char *const *cursor = argv; *cursor; cursor++) {
        if (options_ended || (*cursor)[0] != '-' || !(*cursor)[1])
            g_ptr_array_add(args->operands, *cursor);
        else if (strcmp(*cursor, "--") == 0)
            options_ended = true;
        else if (!read_option(args, program, &cursor, err))
            return false;
    }
    g_ptr_array_add(args->operands, nullptr);
    return check_exclusive_options(args, err);
}

void kf_args_release(kf_args *args)
{
    g_clear_pointer(&args->operands, g_ptr_array_unref);
    g_clear_pointer(&args->overlay_arguments, g_array_unref);
    g_clear_pointer(&args->expanded, g_string_chunk_free);
    for (int i = 0; i < KF_OPTION_COUNT; i++)
        g_clear_pointer(&args->lists[i], g_ptr_array_unref);
}

const char *kf_args_get_value(const kf_args *args, const char *name)
{
    g_autofree char *argument = g_strconcat("--", name, nullptr);
    return args->values[find_option(argument, KF_RENDER) - kf_options];
}

static kf_argument *get_overlay_argument(const kf_args *args, guint index)
{
    return &g_array_index(args->overlay_arguments, kf_argument, index);
}

GArray *kf_args_list_arguments(const kf_args *args)
{
    GArray *arguments = g_array_new(false, false, sizeof(kf_argument));
    for (int i = 0; i < KF_OPTION_COUNT; i++) {
        for (guint n = 0; n < count_values(args, i); n++)
            g_array_append_vals(arguments,
                                &(kf_argument){ &kf_options[i], get_value_at(args, i, n) }, 1);
    }
    const GArray *ordered = args->overlay_arguments;
    return ordered ? g_array_append_vals(arguments, ordered->data, ordered->len) : arguments;
}

/* As with other options, a line's --text replaces the default texts, and its --overlay the default
 * images. An inherited overlay keeps its modifiers, and is drawn first. */
static void inherit_overlays(const kf_args *args, const kf_args *defaults)
{
    guint inherited_count = 0;
    bool inherits = false;
    for (guint i = 0; defaults->overlay_arguments && i < defaults->overlay_arguments->len; i++) {
        const kf_argument *argument = get_overlay_argument(defaults, i);
        if (argument->option->repetition == KF_REPEAT_ADDS_OVERLAY)
            inherits = !args->values[argument->option - kf_options];
        if (inherits)
            g_array_insert_vals(args->overlay_arguments, inherited_count++, argument, 1);
    }
}

void kf_args_inherit(kf_args *args, const kf_args *defaults)
{
    inherit_overlays(args, defaults);
    const kf_args explicit_args = *args;
    for (int i = 0; i < KF_OPTION_COUNT; i++) {
        bool inherits = defaults->values[i] && !explicit_args.values[i] && !kf_options[i].is_global;
        for (int other = 0; inherits && other < KF_OPTION_COUNT; other++)
            inherits = !explicit_args.values[other] ||
                       !overrides_option(&kf_options[other], &kf_options[i]);
        if (inherits) {
            args->values[i] = defaults->values[i];
            args->lists[i] = defaults->lists[i]
                                 ? g_ptr_array_copy(defaults->lists[i], nullptr, nullptr)
                                 : nullptr;
        }
    }
}

static bool expand_value(kf_args *args, const kf_option *option, const char **value,
                         kf_batch_names names, kf_error *err)
{
    if (!kf_check_placeholders(*value, "{name} {dir}", option->name, err))
        return false;
    if (option->repetition != KF_REPEAT_FORBIDDEN) {
        g_autofree char *expanded = kf_expand_batch_names(*value, names);
        *value = g_string_chunk_insert(args->expanded, expanded);
    }
    return true;
}

bool kf_args_expand_placeholders(kf_args *args, kf_batch_names names, kf_error *err)
{
    args->expanded = g_string_chunk_new(BUFSIZ);
    for (int i = 0; i < KF_OPTION_COUNT; i++) {
        const char **values =
            args->lists[i] ? (const char **)args->lists[i]->pdata : &args->values[i];
        for (guint n = 0; kf_options[i].is_template && n < count_values(args, i); n++) {
            if (!expand_value(args, &kf_options[i], &values[n], names, err))
                return false;
        }
    }
    for (guint i = 0; i < args->overlay_arguments->len; i++) {
        kf_argument *argument = get_overlay_argument(args, i);
        if (argument->option->is_template &&
            !expand_value(args, argument->option, &argument->value, names, err))
            return false;
    }
    return true;
}

static bool adds_text(const kf_option *option)
{
    return option->repetition == KF_REPEAT_ADDS_OVERLAY && option->type == &kf_type_text;
}

static bool parse_value(const kf_option *option, const char *text, void *field,
                        kf_settings *settings, kf_error *err)
{
    const bool has_frames = kf_has_frame_time(option, text);
    settings->has_frame_times |= has_frames;
    if (has_frames && !settings->time_base.num)
        return true;
    g_autofree char *converted =
        has_frames ? kf_convert_frame_times(text, settings->time_base) : nullptr;
    if (option->type->parse(option, converted ? converted : text, field))
        return (option->type != &kf_type_caption && !adds_text(option)) ||
               kf_check_placeholders(text, "{name} {date} {description}", option->name, err);
    if (strcmp(option->name, "fade") == 0 && kf_parse_time(text, &(kf_decimal){ 0 }))
        return kf_fail(err, KF_ERR_USAGE,
                       "--fade: selects the ends that fade; for a duration, give --fade-in %s or "
                       "--fade-out %s",
                       text, text);
    g_autofree char *expected = describe_expected_value(option);
    return kf_fail(err, KF_ERR_USAGE, "--%s: '%s' is not valid; give %s", option->name, text,
                   expected);
}

static bool add_overlay(kf_overlay_list *overlays, const kf_option *option, kf_error *err)
{
    if (overlays->count == KF_MAX_OVERLAYS)
        return kf_fail(err, KF_ERR_USAGE,
                       "--%s: exceeds the limit of %d overlays and texts; divide them among the "
                       "lines of --slides",
                       option->name, KF_MAX_OVERLAYS);
    overlays->items = g_renew(kf_overlay_options, overlays->items, (size_t)overlays->count + 1);
    overlays->items[overlays->count++] =
        kf_get_overlay_defaults(adds_text(option) ? KF_OVERLAY_TEXT : KF_OVERLAY_IMAGE);
    return true;
}

bool kf_args_apply(const kf_args *args, kf_settings *settings, kf_error *err)
{
    kf_overlay_list *overlays = &settings->job.overlays;
    g_autoptr(GArray) arguments = kf_args_list_arguments(args);
    for (guint i = 0; i < arguments->len; i++) {
        const kf_argument argument = g_array_index(arguments, kf_argument, i);
        const kf_option *option = argument.option;
        if (option->repetition == KF_REPEAT_ADDS_OVERLAY && !add_overlay(overlays, option, err))
            return false;
        char *base = kf_is_overlay_option(option) ? (char *)&overlays->items[overlays->count - 1]
                                                  : (char *)settings;
        void *field = base + option->offset;
        if (!parse_value(option, argument.value, field, settings, err))
            return false;
        if (option->repetition == KF_REPEAT_APPENDS)
            *(void **)field = args->lists[option - kf_options]->pdata;
    }
    return true;
}

bool kf_args_resolve(const kf_args *args, kf_settings *settings, kf_error *err)
{
    *settings = (kf_settings){ .time_base = args->time_base,
                               .job = { .inputs = (const char *const *)args->operands->pdata,
                                        .defaults = { .seconds = KF_UNSET,
                                                      .transition = { KF_UNSET, KF_UNSET, nullptr },
                                                      .motion = KF_MOTION_DEFAULT,
                                                      .zoom = KF_UNSET,
                                                      .trim = { .end = KF_UNSET } },
                                        .timing = { .seconds = KF_UNSET,
                                                    .fade = KF_FADE_DEFAULT,
                                                    .fade_in = KF_UNSET,
                                                    .fade_out = KF_UNSET },
                                        .audio = { .fade = KF_UNSET },
                                        .codec = KF_CODEC_OTHER,
                                        .check = { .min_psnr = KF_UNSET } } };
    kf_args defaults = { 0 };
    for (int i = 0; i < KF_OPTION_COUNT; i++)
        defaults.values[i] = kf_options[i].default_value;
    if (!kf_args_apply(&defaults, settings, err) || !kf_args_apply(args, settings, err))
        return false;
    settings->job.has_color = kf_args_get_value(args, "color");
    if (settings->job.check.prune && !settings->job.check.update)
        return kf_fail(err, KF_ERR_USAGE,
                       "--prune: removes goldens as part of an update; add --update");
    return kf_check_frame_size(settings->job.size, "--size", KF_ERR_USAGE, err);
}

static void append_argument(GString *command, const char *separator, const char *text)
{
    g_autofree char *argument = kf_shell_quote(text);
    g_string_append_printf(command, "%s%s", separator, argument);
}

char *kf_args_format_command(const kf_args *args, kf_program program, kf_batch_names names)
{
    GString *command = g_string_new(nullptr);
    append_argument(command, "", g_get_prgname() ? g_get_prgname() : kf_get_program_name(program));
    for (char **operand = (char **)args->operands->pdata; *operand; operand++)
        append_argument(command, (*operand)[0] == '-' && (*operand)[1] ? " ./" : " ", *operand);
    g_autoptr(GArray) arguments = kf_args_list_arguments(args);
    for (guint i = 0; i < arguments->len; i++) {
        const kf_argument argument = g_array_index(arguments, kf_argument, i);
        const kf_option *option = argument.option;
        if (option->is_global || option->is_run_control)
            continue;
        const bool is_unexpanded = option->repetition == KF_REPEAT_FORBIDDEN;
        g_autofree char *value =
            kf_expand_batch_names(argument.value, is_unexpanded ? names : (kf_batch_names){ 0 });
        g_string_append_printf(command, " --%s", option->name);
        if (option->value_name)
            append_argument(command, g_str_has_prefix(value, "--") ? "=" : " ", value);
    }
    return g_string_free(command, FALSE);
}

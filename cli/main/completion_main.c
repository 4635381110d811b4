/* Run by the build: prints a bash or zsh completion script from the option table. */
#include "cli/options/options.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

static char *format_choices(const kf_option *option)
{
    return g_strdelimit(g_strdup(option->type == &kf_type_choice ? option->value_name : ""), "|",
                        ' ');
}

static void print_bash(kf_program program)
{
    const char *name = kf_get_program_name(program);
    g_autoptr(GString) option_names = g_string_new(nullptr);
    printf("_%s() {\n    local words\n    case $3 in\n", name);
    for (const kf_option *option = kf_options; option < kf_options + KF_OPTION_COUNT; option++) {
        if (!kf_program_has_option(option, program))
            continue;
        g_string_append_printf(option_names, " --%s", option->name);
        if (!option->value_name || option->type == &kf_type_path)
            continue;
        g_autofree char *choices = format_choices(option);
        printf("    --%s", option->name);
        if (option->short_name)
            printf(" | -%c", option->short_name);
        printf(") words='%s' ;;\n", choices);
    }
    printf("    *)\n"
           "        [[ $2 == -* ]] || { compopt -o default; return; }\n"
           "        words='%s'\n"
           "        ;;\n"
           "    esac\n"
           "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n"
           "}\n"
           "complete -F _%s %s\n",
           option_names->str + 1, name, name);
}

static void print_zsh_option(const kf_option *option, const char *flag)
{
    g_autofree char *choices = format_choices(option);
    g_autofree char *action = option->type == &kf_type_path ? g_strdup("_files")
                              : *choices                    ? g_strdup_printf("(%s)", choices)
                                                            : g_strdup(" ");
    g_autofree char *value =
        option->value_name ? g_strdup_printf(":%s:%s", option->value_name, action) : g_strdup("");
    g_autofree char *spec = g_strdup_printf("%s[%s]%s", flag, option->help, value);
    g_autofree char *quoted = g_shell_quote(spec);
    printf("    %s \\\n", quoted);
}

static void print_zsh(kf_program program)
{
    printf("#compdef %s\n_arguments -S \\\n", kf_get_program_name(program));
    for (const kf_option *option = kf_options; option < kf_options + KF_OPTION_COUNT; option++) {
        if (!kf_program_has_option(option, program))
            continue;
        g_autofree char *word =
            g_strconcat("--", option->name, option->value_name ? "=" : "", nullptr);
        print_zsh_option(option, word);
        if (option->short_name)
            print_zsh_option(option, (char[]){ '-', option->short_name, '\0' });
    }
    printf("    '*:file:_files'\n");
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        (void)fputs("Usage: kfade-completion bash|zsh PROGRAM\n", stderr);
        return KF_ERR_USAGE;
    }
    const kf_program program =
        strcmp(argv[2], kf_get_program_name(KF_RENDER)) ? KF_COMPARE : KF_RENDER;
    (strcmp(argv[1], "bash") == 0 ? print_bash : print_zsh)(program);
    return fflush(stdout) == 0 ? KF_OK : KF_ERR_OUTPUT;
}

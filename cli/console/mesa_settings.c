#include "cli/console/mesa_settings.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_mesa_setting(const char *name)
{
    static const char *const prefixes[] = { "GALLIUM_", "GALLIVM_", "LP_",    "SOFTPIPE_",
                                            "MESA_",    "DRAW_",    "LIBGL_", "ST_DEBUG" };
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(name, prefixes[i]))
            return true;
    }
    return false;
}

static bool is_allowed_setting(const char *setting)
{
    static const char *const patterns[] = {
        "GALLIUM_DRIVER=llvmpipe",    "GALLIUM_DRIVER=softpipe",    "LP_NUM_THREADS=*",
        "LP_NATIVE_VECTOR_WIDTH=128", "LP_NATIVE_VECTOR_WIDTH=256", "MESA_SHADER_CACHE_*",
        "LIBGL_DRIVERS_PATH=*",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        if (g_pattern_match_simple(patterns[i], setting))
            return true;
    }
    return false;
}

/* Shader compilation dominates a small job. Mesa's default cache is under the passwd home
 * directory, not $HOME, and it warns on stderr if that is not writable. */
static void configure_shader_cache(void)
{
    /* The cache key omits the vector width, so later runs would reuse the narrower code. */
    if (g_getenv("LP_NATIVE_VECTOR_WIDTH"))
        g_setenv("MESA_SHADER_CACHE_DISABLE", "true", TRUE);
    if (g_getenv("MESA_SHADER_CACHE_DIR") || g_getenv("MESA_SHADER_CACHE_DISABLE"))
        return;
    const char *base = g_get_user_cache_dir();
    g_autofree char *directory = g_build_filename(base, "kfade", nullptr);
    mkdir(base, S_IRWXU);
    mkdir(directory, S_IRWXU);
    if (access(directory, W_OK) == 0)
        g_setenv("MESA_SHADER_CACHE_DIR", directory, TRUE);
    else
        g_setenv("MESA_SHADER_CACHE_DISABLE", "true", TRUE);
}

void kf_mesa_configure(int core_count, bool is_render_bound)
{
    /* Codecs scale better with threads than the rasteriser does. */
    const int thread_count = is_render_bound ? core_count : core_count / 2;
    g_auto(GStrv) settings = g_get_environ();
    for (char **setting = settings; *setting; setting++) {
        if (is_mesa_setting(*setting) && !is_allowed_setting(*setting)) {
            (*setting)[strcspn(*setting, "=")] = '\0';
            g_unsetenv(*setting);
        }
    }
    g_setenv("LIBGL_ALWAYS_SOFTWARE", "1", TRUE);
    /* With 0, llvmpipe draws on the caller's thread. */
    g_autofree char *count = g_strdup_printf("%d", thread_count > 1 ? thread_count : 0);
    g_setenv("LP_NUM_THREADS", count, FALSE);
    configure_shader_cache();
}

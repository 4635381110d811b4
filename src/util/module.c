#include "util/module.h"

#include "util/path.h"

#include <dlfcn.h>
#include <sys/auxv.h>

char *kf_get_private_file_path(const char *name)
{
    /* The build tree and an installation share this relative layout, so both are relocatable. */
    g_autofree char *program_path =
        kf_path_resolve((const char *)getauxval(AT_EXECFN)); /* NOLINT(performance-no-int-to-ptr) */
    g_autofree char *program_directory = g_path_get_dirname(program_path);
    return g_strdup_printf("%s/../lib/kfade/%s", program_directory, name);
}

const void *kf_module_load(const char *name, kf_error *err)
{
    g_autofree char *file_name = g_strconcat(name, ".so", nullptr);
    g_autofree char *path = kf_get_private_file_path(file_name);
    g_autofree char *symbol = g_strconcat("kf_module_", name, nullptr);
    void *module = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const void *table = module ? dlsym(module, symbol) : nullptr;
    if (!table)
        kf_set_error(err, KF_ERR_OUTPUT, "cannot load %s; install kfade and its libraries again",
                     dlerror());
    return table;
}

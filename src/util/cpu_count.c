#include "util/cpu_count.h"

#include <glib.h>
#include <sched.h>
#include <string.h>

/* Returns field `field_index` of a one-line file, or 0 for "max" or a missing file. */
static gint64 read_integer_field(const char *directory, const char *name, guint field_index)
{
    g_autofree char *path = g_build_filename(directory, name, nullptr);
    g_autofree char *text = nullptr;
    if (!g_file_get_contents(path, &text, nullptr, nullptr))
        return 0;
    g_auto(GStrv) fields = g_strsplit(text, " ", -1);
    return field_index < g_strv_length(fields) ? g_ascii_strtoll(fields[field_index], nullptr, 10)
                                               : 0;
}

static int read_cpu_quota(const char *directory, bool is_cgroup_v2)
{
    const gint64 quota =
        read_integer_field(directory, is_cgroup_v2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (quota <= 0)
        return INT_MAX;
    const gint64 period = is_cgroup_v2 ? read_integer_field(directory, "cpu.max", 1)
                                       : read_integer_field(directory, "cpu.cfs_period_us", 0);
    return period > 0 ? (int)MIN((quota + period - 1) / period, INT_MAX) : INT_MAX;
}

int kf_get_cgroup_cpu_limit(const char *root, const char *membership)
{
    int cpu_count = INT_MAX;
    g_auto(GStrv) lines = g_strsplit(membership, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        if (g_strv_length(fields) != 3 || (*fields[1] && !strstr(fields[1], "cpu")))
            continue;
        /* The quotas of ancestor cgroups also apply. */
        for (char *group = fields[2], *slash = group; slash;) {
            g_autofree char *directory = g_strconcat(root, "/", fields[1], group, nullptr);
            const int quota_cpu_count = read_cpu_quota(directory, !*fields[1]);
            cpu_count = MIN(cpu_count, quota_cpu_count);
            slash = strrchr(group, '/');
            if (slash)
                *slash = '\0';
        }
    }
    return cpu_count;
}

int kf_get_cpu_count(void)
{
    cpu_set_t affinity;
    const int cpu_count = sched_getaffinity(0, sizeof affinity, &affinity) == 0
                              ? CPU_COUNT(&affinity)
                              : (int)g_get_num_processors();
    g_autofree char *membership = nullptr;
    if (!g_file_get_contents("/proc/self/cgroup", &membership, nullptr, nullptr))
        return cpu_count;
    const int quota_cpu_count = kf_get_cgroup_cpu_limit("/sys/fs/cgroup", membership);
    return MIN(cpu_count, quota_cpu_count);
}

#pragma once

/* Returns the number of CPUs available under the process's affinity mask and cgroup quota. */
int kf_get_cpu_count(void);

/* Returns the lowest CPU quota, rounded up to whole CPUs, of the cgroups under mount point `root`
 * that are listed in `membership` (the text of /proc/self/cgroup), or INT_MAX if none. */
int kf_get_cgroup_cpu_limit(const char *root, const char *membership);

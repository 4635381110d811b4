/* A lease file shows whether the run that created it is alive. The owner holds an flock on it,
 * which is trusted only on the same host, because some network file systems have host-local locks.
 * On other hosts, a lease expires when the run's files have been unmodified for a timeout. */
#pragma once

/* Creates a lease in `directory`. Returns its descriptor and sets *path, or returns -1 and sets
 * errno. ENOENT means that another run's cleanup removed it concurrently. */
int kf_lease_create(const char *directory, char **path);

/* Updates the lease's mtime, as a heartbeat for other hosts. */
void kf_lease_renew(int lease_fd);

/* True if `name` is a lease file's. The run's other files are named `name`.SUFFIX. */
bool kf_is_lease_name(const char *name);

/* Returns the lease's descriptor if its owner is dead, otherwise -1. The timeout applies to the
 * lease, the null-terminated `directories`, and their entries. */
int kf_lease_acquire_if_stale(const char *path, const char *const *directories,
                              int timeout_seconds);

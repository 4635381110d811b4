/* skip-flushes COMMAND...: runs COMMAND, with every flush below it succeeding at once.
 *
 * The tests write thousands of outputs, and on a disk their flushes would take a third of the time.
 * The C library's functions are still called, so preload/trace_flushes.c sees them. */
#include <err.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int, char **argv)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_fdatasync, 3, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_fsync, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_sync_file_range, 1, 0),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO), /* with an errno of 0 */
    };
    const struct sock_fprog program = { .len = sizeof filter / sizeof *filter, .filter = filter };
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
        warn("flushes are not skipped");
    execvp(argv[1], argv + 1);
    err(EXIT_FAILURE, "%s", argv[1]);
}

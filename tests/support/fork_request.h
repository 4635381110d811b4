/* The protocol between tools/fork_client.c and preload/fork_server.c, over a SOCK_SEQPACKET socket.
 *
 * The client sends one fork_request, with its descriptors as SCM_RIGHTS. The reply is one byte,
 * the exit status. */
#pragma once

#include <sys/socket.h>
#include <sys/types.h>
#include <sys/un.h>

enum { MAX_DESCRIPTOR_COUNT = 64, MAX_STRINGS_SIZE = 100'000 };

typedef struct fork_request {
    int argument_count;
    int variable_count;
    int descriptor_count;
    /* The client's number for each descriptor. AT_FDCWD marks its working directory. */
    int descriptors[MAX_DESCRIPTOR_COUNT];
    mode_t umask;
    /* The arguments, then the environment, each terminated by NUL. */
    char strings[MAX_STRINGS_SIZE];
} fork_request;

typedef struct descriptor_message {
    alignas(struct cmsghdr) char data[CMSG_SPACE(MAX_DESCRIPTOR_COUNT * sizeof(int))];
} descriptor_message;

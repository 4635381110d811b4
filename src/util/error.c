#include "util/error.h"

#include <errno.h>
#include <glib.h>
#include <stdarg.h>

void kf_set_error(kf_error *err, kf_status status, const char *format, ...)
{
    char message[KF_MAX_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    err->status = status;
    g_strlcpy(err->message, message, sizeof err->message);
}

static const char *get_errno_remedy(int error_number)
{
    switch (error_number) {
    case ENOSPC:
    case EDQUOT:
        return "free some space or write elsewhere";
    case EFBIG:
        return "raise the file size limit (ulimit -f)";
    case EACCES:
    case EPERM:
    case EROFS:
        return "check the permissions";
    case EPIPE:
        return "check the program that reads the pipe";
    case ENOMEM:
        return "free some memory";
    case EIO:
        return "check the disk";
    default:
        return "check the path";
    }
}

void kf_set_file_error(kf_error *err, kf_status status, const char *path, int error_number)
{
    kf_set_error(err, status, "%s: cannot %s: %s; %s", path,
                 status == KF_ERR_INPUT ? "read" : "write", g_strerror(error_number),
                 get_errno_remedy(error_number));
}

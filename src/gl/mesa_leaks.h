/* Exempts the allocations of one call from LeakSanitizer. A suppression could name only the whole
 * of Mesa, because Debian's build has no symbols or frame pointers.
 *
 * A link or a draw may queue a write to the shader cache, which Mesa leaks if it is still pending
 * at exit. */
#pragma once

#if __has_feature(address_sanitizer)
#include <sanitizer/lsan_interface.h>
#define KF_IGNORE_LEAKS(expression) (__lsan_disable(), (expression), __lsan_enable())
#else
#define KF_IGNORE_LEAKS(expression) (expression)
#endif

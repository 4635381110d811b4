/* Attributes for loops that the compiler vectorises. */
#pragma once

/* Each call gets a copy that is specialised for its constant arguments and its instruction set. */
#define KF_INLINE [[gnu::always_inline]] inline

/* Also compiles the function for AVX2, and selects a version at load time. The selector would run
 * before ThreadSanitizer is initialised. */
#if defined(__x86_64__) && !__has_feature(thread_sanitizer)
#define KF_SIMD_CLONES [[gnu::target_clones("avx2", "default")]]
#else
#define KF_SIMD_CLONES
#endif

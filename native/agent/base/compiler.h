// Short names for the compiler attributes that the agent uses.
#pragma once

#include <limits.h> // Any header of the C library tells which one it is.

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define EXPORTED __attribute__((visibility("default")))
// On an `extern` declaration, this spares each use a load from the agent's own GOT.
#define INTERNAL __attribute__((visibility("hidden")))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
// What every call of the program touches is kept together, in few cache lines and pages.
#define HOT_CODE __attribute__((hot))
#define HOT_DATA __attribute__((section(".data.hot")))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

// glibc's dynamic TLS calls malloc on first touch. musl's does not, and refuses the static kind.
#ifdef __GLIBC__
#define AGENT_TLS __attribute__((tls_model("initial-exec")))
#else
#define AGENT_TLS
#endif

#define CACHE_LINE 64
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// The functions of an allocator that is linked into the program, and a hook for each.
// The hooks run inside the program's calls, and stay valid for ever.
#pragma once

#include "hooks/functions.h"

// X(id, symbol, the hooked function that it counts as, shape, what the shape needs). The arguments
// are a, b, c and d. jemalloc's names may have a prefix. Of two names for one function, the first
// one counts.
// clang-format off
#define STATIC_FUNCTIONS(X) \
    X(malloc, "malloc", malloc, ALLOCATES, a) \
    X(free, "free", free, FREES, 0) \
    X(calloc, "calloc", calloc, ALLOCATES, total_size(a, b)) \
    X(realloc, "realloc", realloc, RESIZES, b) \
    X(reallocarray, "reallocarray", reallocarray, RESIZES, total_size(b, c)) \
    X(free_sized, "free_sized", free_sized, FREES, 0) \
    X(free_aligned_sized, "free_aligned_sized", free_aligned_sized, FREES, 0) \
    X(posix_memalign, "posix_memalign", posix_memalign, STORES, c) \
    X(aligned_alloc, "aligned_alloc", aligned_alloc, ALLOCATES, b) \
    X(memalign, "memalign", memalign, ALLOCATES, b) \
    X(valloc, "valloc", valloc, ALLOCATES, a) \
    X(pvalloc, "pvalloc", pvalloc, ALLOCATES, a) \
    X(mallocx, "mallocx", mallocx, ALLOCATES, a) \
    X(rallocx, "rallocx", rallocx, RESIZES, b) \
    X(xallocx, "xallocx", xallocx, RESIZES_IN_PLACE, b) \
    X(dallocx, "dallocx", dallocx, FREES, 0) \
    X(sdallocx, "sdallocx", sdallocx, FREES, 0) \
    X(new, "_Znwm", new, CONSTRUCTS, a) \
    X(new_nothrow, "_ZnwmRKSt9nothrow_t", new_nothrow, CONSTRUCTS, a) \
    X(new_aligned, "_ZnwmSt11align_val_t", new_aligned, CONSTRUCTS, a) \
    X(new_aligned_nothrow, "_ZnwmSt11align_val_tRKSt9nothrow_t", new_aligned_nothrow, CONSTRUCTS, a) \
    X(new_array, "_Znam", new_array, CONSTRUCTS, a) \
    X(new_array_nothrow, "_ZnamRKSt9nothrow_t", new_array_nothrow, CONSTRUCTS, a) \
    X(new_array_aligned, "_ZnamSt11align_val_t", new_array_aligned, CONSTRUCTS, a) \
    X(new_array_aligned_nothrow, "_ZnamSt11align_val_tRKSt9nothrow_t", new_array_aligned_nothrow, CONSTRUCTS, a) \
    X(delete, "_ZdlPv", delete, FREES, 0) \
    X(delete_sized, "_ZdlPvm", delete_sized, FREES, 0) \
    X(delete_nothrow, "_ZdlPvRKSt9nothrow_t", delete_nothrow, FREES, 0) \
    X(delete_aligned, "_ZdlPvSt11align_val_t", delete_aligned, FREES, 0) \
    X(delete_sized_aligned, "_ZdlPvmSt11align_val_t", delete_sized_aligned, FREES, 0) \
    X(delete_aligned_nothrow, "_ZdlPvSt11align_val_tRKSt9nothrow_t", delete_aligned_nothrow, FREES, 0) \
    X(delete_array, "_ZdaPv", delete_array, FREES, 0) \
    X(delete_array_sized, "_ZdaPvm", delete_array_sized, FREES, 0) \
    X(delete_array_nothrow, "_ZdaPvRKSt9nothrow_t", delete_array_nothrow, FREES, 0) \
    X(delete_array_aligned, "_ZdaPvSt11align_val_t", delete_array_aligned, FREES, 0) \
    X(delete_array_sized_aligned, "_ZdaPvmSt11align_val_t", delete_array_sized_aligned, FREES, 0) \
    X(delete_array_aligned_nothrow, "_ZdaPvSt11align_val_tRKSt9nothrow_t", delete_array_aligned_nothrow, FREES, 0)
// clang-format on

enum static_function {
#define AS_STATIC_ENUM(id, ...) STATIC_##id,
    STATIC_FUNCTIONS(AS_STATIC_ENUM)
#undef AS_STATIC_ENUM
    STATIC_COUNT
};

struct static_hook {
    const char *symbol;
    void (*hook)(void);
};

extern INTERNAL const struct static_hook static_hooks[STATIC_COUNT];
// What each hook forwards to: its function's first instructions, in their new place.
extern INTERNAL uintptr_t static_originals[STATIC_COUNT];

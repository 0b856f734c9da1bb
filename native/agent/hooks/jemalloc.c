// Hooks for jemalloc's own functions that allocate or resize.
#include "hooks/forward.h"

HOOK void *hook_mallocx(size_t size, int flags) {
    typedef void *mallocx_function(size_t, int);
    struct allocation call = allocation_begin(FUNCTION_mallocx, size);
    void *block = REAL(mallocx, mallocx_function)(size, flags);
    return allocation_end(call, block, ARGUMENTS(size, flags, 0, 0));
}

HOOK void *hook_rallocx(void *old, size_t size, int flags) {
    typedef void *rallocx_function(void *, size_t, int);
    struct reallocation call = reallocation_begin(FUNCTION_rallocx, old, size);
    void *block = REAL(rallocx, rallocx_function)(old, size, flags);
    return reallocation_end(call, block, ARGUMENTS(old, size, flags, 0));
}

// Resizes in place or not at all, and answers with the size that the block then has.
HOOK size_t hook_xallocx(void *block, size_t size, size_t extra, int flags) {
    typedef size_t xallocx_function(void *, size_t, size_t, int);
    struct reallocation call = reallocation_begin(FUNCTION_xallocx, block, size);
    size_t usable = REAL(xallocx, xallocx_function)(block, size, extra, flags);
    reallocation_end(call, usable >= size ? block : NULL, ARGUMENTS(block, size, extra, flags));
    return usable;
}

// Hooks for libc's functions that allocate or resize.
#include "hooks/forward.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

typedef void *size_function(size_t);
typedef void *two_sizes_function(size_t, size_t);

static NEVER_INLINE void *watched_malloc(size_t size) {
    struct allocation call = allocation_begin(FUNCTION_malloc, size);
    return allocation_end(call, REAL(malloc, size_function)(size), ARGUMENTS(size, 0, 0, 0));
}

static NEVER_INLINE void *guarded_malloc(size_t size) {
    struct guard_frame before;
    if (!shortcut_begin(size, &before)) {
        return this_thread.guard != GUARD_NONE ? REAL(malloc, size_function)(size)
                                               : watched_malloc(size);
    }
    void *block = REAL(malloc, size_function)(size);
    guard_leave(before);
    return block;
}

// The hot path: no frame, and a jump to the real function.
HOT_CODE HOOK void *hook_malloc(size_t size) {
    if (likely(countdown_pass(size, &countdown_settings.tail_call_offset))) {
        return REAL(malloc, size_function)(size);
    }
    return guarded_malloc(size);
}

static NEVER_INLINE void *watched_calloc(size_t count, size_t size) {
    struct allocation call = allocation_begin(FUNCTION_calloc, total_size(count, size));
    void *block = REAL(calloc, two_sizes_function)(count, size);
    return allocation_end(call, block, ARGUMENTS(count, size, 0, 0));
}

HOT_CODE HOOK void *hook_calloc(size_t count, size_t size) {
    struct guard_frame before;
    if (!shortcut_begin(total_size(count, size), &before)) {
        return watched_calloc(count, size);
    }
    void *block = REAL(calloc, two_sizes_function)(count, size);
    guard_leave(before);
    return block;
}

HOOK void *hook_realloc(void *old, size_t size) {
    struct reallocation call = reallocation_begin(FUNCTION_realloc, old, size);
    void *block = REAL(realloc, __typeof__(realloc))(old, size);
    return reallocation_end(call, block, ARGUMENTS(call.old, size, 0, 0));
}

HOOK void *hook_reallocarray(void *old, size_t count, size_t size) {
    typedef void *reallocarray_function(void *, size_t, size_t);
    struct reallocation call =
        reallocation_begin(FUNCTION_reallocarray, old, total_size(count, size));
    void *block = REAL(reallocarray, reallocarray_function)(old, count, size);
    return reallocation_end(call, block, ARGUMENTS(old, count, size, 0));
}

HOOK int hook_posix_memalign(void **out, size_t alignment, size_t size) {
    struct allocation call = allocation_begin(FUNCTION_posix_memalign, size);
    int error = REAL(posix_memalign, __typeof__(posix_memalign))(out, alignment, size);
    allocation_end_with(call, error == 0 ? *out : NULL, ARGUMENTS(out, alignment, size, 0), error);
    return error;
}

static void *allocate_aligned(enum function function, size_t alignment, size_t size) {
    struct allocation call = allocation_begin(function, size);
    void *block = ((two_sizes_function *)call_targets[function])(alignment, size);
    return allocation_end(call, block, ARGUMENTS(alignment, size, 0, 0));
}

HOOK void *hook_aligned_alloc(size_t alignment, size_t size) {
    return allocate_aligned(FUNCTION_aligned_alloc, alignment, size);
}

HOOK void *hook_memalign(size_t alignment, size_t size) {
    return allocate_aligned(FUNCTION_memalign, alignment, size);
}

static void *allocate_pages(enum function function, size_t size) {
    struct allocation call = allocation_begin(function, size);
    void *block = ((size_function *)call_targets[function])(size);
    return allocation_end(call, block, ARGUMENTS(size, 0, 0, 0));
}

HOOK void *hook_valloc(size_t size) {
    return allocate_pages(FUNCTION_valloc, size);
}

HOOK void *hook_pvalloc(size_t size) {
    return allocate_pages(FUNCTION_pvalloc, size);
}

// An allocator's own strdup may accept NULL, as mimalloc's does.
HOOK char *hook_strdup(const char *text) {
    struct allocation call = allocation_begin(FUNCTION_strdup, text ? strlen(text) + 1 : 0);
    typedef char *strdup_function(const char *);
    return allocation_end(call, REAL(strdup, strdup_function)(text), ARGUMENTS(text, 0, 0, 0));
}

HOOK char *hook_strndup(const char *text, size_t most) {
    struct allocation call = allocation_begin(FUNCTION_strndup, text ? strnlen(text, most) + 1 : 0);
    typedef char *strndup_function(const char *, size_t);
    char *copy = REAL(strndup, strndup_function)(text, most);
    return allocation_end(call, copy, ARGUMENTS(text, most, 0, 0));
}

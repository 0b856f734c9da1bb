#include "hooks/any_call.h"

#include "hooks/forward.h"

#include <string.h>

enum size_place {
    IN_FIRST,
    IN_SECOND,
    IN_THIRD,
    FIRST_TIMES_SECOND,
    SECOND_TIMES_THIRD,
    OF_TEXT,
    OF_BOUNDED_TEXT,
};

enum manner {
    GIVES_BLOCK,
    GIVES_STATUS, // The block goes where the first argument points.
    GIVES_SIZE,   // It resizes in place or not at all.
    FREES_ON_FAILURE,
};

static const struct {
    uint8_t size, manner;
} shapes[FUNCTION_COUNT] = {
    [FUNCTION_calloc] = {FIRST_TIMES_SECOND, GIVES_BLOCK},
    [FUNCTION_realloc] = {IN_SECOND, GIVES_BLOCK},
    [FUNCTION_reallocarray] = {SECOND_TIMES_THIRD, GIVES_BLOCK},
    [FUNCTION_posix_memalign] = {IN_THIRD, GIVES_STATUS},
    [FUNCTION_aligned_alloc] = {IN_SECOND, GIVES_BLOCK},
    [FUNCTION_memalign] = {IN_SECOND, GIVES_BLOCK},
    [FUNCTION_strdup] = {OF_TEXT, GIVES_BLOCK},
    [FUNCTION_strndup] = {OF_BOUNDED_TEXT, GIVES_BLOCK},
    [FUNCTION_rallocx] = {IN_SECOND, GIVES_BLOCK},
    [FUNCTION_xallocx] = {IN_SECOND, GIVES_SIZE},
    [FUNCTION_mi_mallocn] = {FIRST_TIMES_SECOND, GIVES_BLOCK},
    [FUNCTION_mi_calloc] = {FIRST_TIMES_SECOND, GIVES_BLOCK},
    [FUNCTION_mi_calloc_aligned] = {FIRST_TIMES_SECOND, GIVES_BLOCK},
    [FUNCTION_mi_calloc_aligned_at] = {FIRST_TIMES_SECOND, GIVES_BLOCK},
    [FUNCTION_mi_posix_memalign] = {IN_THIRD, GIVES_STATUS},
    [FUNCTION_mi_memalign] = {IN_SECOND, GIVES_BLOCK},
    [FUNCTION_mi_aligned_alloc] = {IN_SECOND, GIVES_BLOCK},
    [FUNCTION_mi_strdup] = {OF_TEXT, GIVES_BLOCK},
    [FUNCTION_mi_strndup] = {OF_BOUNDED_TEXT, GIVES_BLOCK},
    [FUNCTION_mi_new_n] = {FIRST_TIMES_SECOND, GIVES_BLOCK},
    [FUNCTION_mi_realloc] = {IN_SECOND, GIVES_BLOCK},
    [FUNCTION_mi_reallocn] = {SECOND_TIMES_THIRD, GIVES_BLOCK},
    [FUNCTION_mi_reallocf] = {IN_SECOND, FREES_ON_FAILURE},
    [FUNCTION_mi_reallocarray] = {SECOND_TIMES_THIRD, GIVES_BLOCK},
    [FUNCTION_mi_realloc_aligned] = {IN_SECOND, GIVES_BLOCK},
    [FUNCTION_mi_realloc_aligned_at] = {IN_SECOND, GIVES_BLOCK},
    [FUNCTION_mi_rezalloc] = {IN_SECOND, GIVES_BLOCK},
    [FUNCTION_mi_rezalloc_aligned] = {IN_SECOND, GIVES_BLOCK},
    [FUNCTION_mi_rezalloc_aligned_at] = {IN_SECOND, GIVES_BLOCK},
    [FUNCTION_mi_recalloc] = {SECOND_TIMES_THIRD, GIVES_BLOCK},
    [FUNCTION_mi_recalloc_aligned] = {SECOND_TIMES_THIRD, GIVES_BLOCK},
    [FUNCTION_mi_new_realloc] = {IN_SECOND, GIVES_BLOCK},
    [FUNCTION_mi_new_reallocn] = {SECOND_TIMES_THIRD, GIVES_BLOCK},
    [FUNCTION_tc_calloc] = {FIRST_TIMES_SECOND, GIVES_BLOCK},
    [FUNCTION_tc_posix_memalign] = {IN_THIRD, GIVES_STATUS},
    [FUNCTION_tc_memalign] = {IN_SECOND, GIVES_BLOCK},
    [FUNCTION_tc_realloc] = {IN_SECOND, GIVES_BLOCK},
};

#define CALL uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t target, unsigned tag

static enum function function_of(unsigned tag) {
    return (enum function)(tag & UINT8_MAX);
}

static ALWAYS_INLINE size_t size_asked(unsigned tag, size_t a, size_t b, size_t c) {
    enum size_place place = shapes[function_of(tag)].size;
    if (likely(place == IN_FIRST)) {
        return a;
    }
    switch (place) {
    case IN_SECOND:
        return b;
    case IN_THIRD:
        return c;
    case FIRST_TIMES_SECOND:
        return total_size(a, b);
    case SECOND_TIMES_THIRD:
        return total_size(b, c);
    default: // An allocator's own strdup may accept NULL.
        return a != 0 ? strnlen((const char *)a, place == OF_TEXT ? PTRDIFF_MAX : b) + 1 : 0;
    }
}

static void note_allocator(struct allocation *call, unsigned tag) {
    call->block.allocator = (uint8_t)(tag >> 8);
    if (unlikely(call->block.weight > 0) && call->block.allocator != 0) {
        atomic_store_explicit(&bundled_allocator_was_sampled, true, memory_order_relaxed);
    }
}

static NEVER_INLINE uintptr_t watched_allocate(CALL) {
    struct allocation call = allocation_begin(function_of(tag), size_asked(tag, a, b, c));
    note_allocator(&call, tag);
    void *result = call_that_may_throw(a, b, c, d, target);
    if (shapes[function_of(tag)].manner == GIVES_STATUS) {
        int error = (int)(uintptr_t)result;
        allocation_end_with(call, error ? NULL : *(void **)a, ARGUMENTS(a, b, c, d), error);
        return (uintptr_t)error;
    }
    return (uintptr_t)allocation_end(call, result, ARGUMENTS(a, b, c, d));
}

static NEVER_INLINE uintptr_t allocate(CALL) {
    struct guard_frame before;
    if (!shortcut_begin(size_asked(tag, a, b, c), &before)) {
        return watched_allocate(a, b, c, d, target, tag);
    }
    void *result = call_that_may_throw(a, b, c, d, target);
    guard_leave(before);
    return (uintptr_t)result;
}

static NEVER_INLINE uintptr_t resize(CALL) {
    enum function function = function_of(tag);
    size_t size = size_asked(tag, a, b, c);
    bool is_of_process = target == call_targets[function];
    struct reallocation call = reallocation_begin_with(function, (void *)a, size, is_of_process);
    note_allocator(&call.call, tag);
    void *result = call_that_may_throw(a, b, c, d, target);
    void *block = result;
    if (shapes[function].manner == GIVES_SIZE) {
        block = (size_t)result >= size ? (void *)a : NULL;
    } else if (shapes[function].manner == FREES_ON_FAILURE && result == NULL) {
        call.call.block.size = 0;
    }
    reallocation_end(call, block, ARGUMENTS(a, b, c, d));
    return (uintptr_t)result;
}

// Under the guard, since an allocator may map memory as it frees.
static NEVER_INLINE uintptr_t release(CALL) {
    (void)d;
    if (unlikely(filter_may_hold(a))) {
        forward_watched_free((void *)a, b, c, function_of(tag), target);
        return 0;
    }
    struct guard_frame before = guard_enter(GUARD_FORWARDING);
    ((void (*)(uintptr_t, uintptr_t, uintptr_t))target)(a, b, c);
    guard_leave(before);
    return 0;
}

uintptr_t forward_any_call(CALL) {
    enum function_role role = hooked_functions[function_of(tag)].role;
    if (role == ROLE_ALLOCATES) {
        return allocate(a, b, c, d, target, tag);
    }
    return role == ROLE_FREES ? release(a, b, c, d, target, tag) : resize(a, b, c, d, target, tag);
}

#define AS_HOOK(id, ...)                                                                           \
    HOOK uintptr_t hook_##id(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) {                 \
        return forward_any_call(a, b, c, d, call_targets[FUNCTION_##id],                           \
                                call_tag(FUNCTION_##id, 0));                                       \
    }
OWN_FUNCTIONS(AS_HOOK)

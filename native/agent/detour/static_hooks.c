// The hooks that the patched entries of a linked-in allocator jump to.
#include "detour/static_hooks.h"

#include "hooks/forward.h"

uintptr_t static_originals[FUNCTION_COUNT];

static ALWAYS_INLINE struct allocation begin(enum function function, size_t size) {
    struct allocation call = allocation_begin(function, size);
    call.block.is_linked_in = true;
    return call;
}

static ALWAYS_INLINE struct reallocation begin_resize(enum function function, void *old,
                                                      size_t size) {
    struct reallocation resize = reallocation_begin_with(function, old, size, false);
    resize.call.block.is_linked_in = true;
    return resize;
}

// No function of the list takes more than four words, and passing on more than it takes is
// harmless.
typedef uintptr_t any_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t);
#define CALL_ORIGINAL() ((any_function *)static_originals[function])(a, b, c, d)
#define CALL enum function function, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d

static ALWAYS_INLINE size_t size_asked(enum function function, size_t a, size_t b, size_t c) {
    switch (function) {
    case FUNCTION_calloc:
        return total_size(a, b);
    case FUNCTION_reallocarray:
        return total_size(b, c);
    case FUNCTION_posix_memalign:
        return c;
    case FUNCTION_aligned_alloc:
    case FUNCTION_memalign:
    case FUNCTION_realloc:
    case FUNCTION_rallocx:
    case FUNCTION_xallocx:
        return b;
    default:
        return a;
    }
}

static ALWAYS_INLINE uintptr_t allocate(bool may_throw, CALL) {
    struct allocation call = begin(function, size_asked(function, a, b, c));
    if (function == FUNCTION_posix_memalign) {
        int error = (int)CALL_ORIGINAL();
        allocation_end_with(call, error ? NULL : *(void **)a, ARGUMENTS(a, b, c, d), error);
        return (uintptr_t)error;
    }
    void *block = may_throw ? call_that_may_throw(a, b, c, static_originals[function])
                            : (void *)CALL_ORIGINAL();
    return (uintptr_t)allocation_end(call, block, ARGUMENTS(a, b, c, d));
}

static ALWAYS_INLINE uintptr_t resize(CALL) {
    size_t size = size_asked(function, a, b, c);
    struct reallocation call = begin_resize(function, (void *)a, size);
    uintptr_t result = CALL_ORIGINAL();
    if (function == FUNCTION_xallocx) { // It resizes in place, and gives the usable size.
        reallocation_end(call, result >= size ? (void *)a : NULL, ARGUMENTS(a, b, c, d));
        return result;
    }
    return (uintptr_t)reallocation_end(call, (void *)result, ARGUMENTS(a, b, c, d));
}

static ALWAYS_INLINE uintptr_t release(CALL) {
    if (unlikely(filter_may_hold(a))) {
        forward_watched_free((void *)a, b, c, function, static_originals[function]);
        return 0;
    }
    return CALL_ORIGINAL();
}

// All but the arguments are constants, so each hook keeps only its own branch.
static ALWAYS_INLINE uintptr_t forward(enum function_role role, enum function_origin origin, CALL) {
    switch (role) {
    case ROLE_ALLOCATES:
        return allocate(origin == FROM_ALLOCATOR_OR_CXX, function, a, b, c, d);
    case ROLE_RESIZES:
        return resize(function, a, b, c, d);
    case ROLE_FREES:
        return release(function, a, b, c, d);
    default:
        return CALL_ORIGINAL();
    }
}

#define AS_HOOK(id, symbol, name, role, origin)                                                    \
    static uintptr_t on_##id(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) {                 \
        return forward(ROLE_##role, FROM_##origin, FUNCTION_##id, a, b, c, d);                     \
    }
HOOKED_FUNCTIONS(AS_HOOK)

#define AS_ENTRY(id, ...) (void (*)(void)) on_##id,
void (*const static_hooks[FUNCTION_COUNT])(void) = {HOOKED_FUNCTIONS(AS_ENTRY)};

bool static_hook_exists(enum function function) {
    const struct hooked_function *hooked = &hooked_functions[function];
    return hooked->origin != FROM_OTHER_ALLOCATOR &&
           (hooked->role == ROLE_ALLOCATES || hooked->role == ROLE_RESIZES ||
            hooked->role == ROLE_FREES);
}

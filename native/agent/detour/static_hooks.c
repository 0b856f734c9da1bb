// The hooks that the patched entries of a linked-in allocator jump to.
#include "detour/static_hooks.h"

#include "hooks/forward.h"

uintptr_t static_originals[STATIC_COUNT];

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
#define CALL_ORIGINAL(id) ((any_function *)static_originals[STATIC_##id])(a, b, c, d)
#define BEGIN_HOOK(id) static uintptr_t on_##id(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d)

#define ALLOCATES(id, function, size)                                                              \
    BEGIN_HOOK(id) {                                                                               \
        struct allocation call = begin(function, size);                                            \
        return (uintptr_t)allocation_end(call, (void *)CALL_ORIGINAL(id), ARGUMENTS(a, b, c, d));  \
    }

#define CONSTRUCTS(id, function, size)                                                             \
    BEGIN_HOOK(id) {                                                                               \
        struct allocation call = begin(function, size);                                            \
        void *block = call_that_may_throw(a, b, c, static_originals[STATIC_##id]);                 \
        return (uintptr_t)allocation_end(call, block, ARGUMENTS(a, b, c, d));                      \
    }

#define STORES(id, function, size)                                                                 \
    BEGIN_HOOK(id) {                                                                               \
        struct allocation call = begin(function, size);                                            \
        int error = (int)CALL_ORIGINAL(id);                                                        \
        allocation_end_with(call, error ? NULL : *(void **)a, ARGUMENTS(a, b, c, d), error);       \
        return (uintptr_t)error;                                                                   \
    }

#define RESIZES(id, function, size)                                                                \
    BEGIN_HOOK(id) {                                                                               \
        struct reallocation call = begin_resize(function, (void *)a, size);                        \
        void *block = (void *)CALL_ORIGINAL(id);                                                   \
        return (uintptr_t)reallocation_end(call, block, ARGUMENTS(a, b, c, d));                    \
    }

#define RESIZES_IN_PLACE(id, function, size)                                                       \
    BEGIN_HOOK(id) {                                                                               \
        struct reallocation call = begin_resize(function, (void *)a, size);                        \
        uintptr_t usable = CALL_ORIGINAL(id);                                                      \
        reallocation_end(call, usable >= (size) ? (void *)a : NULL, ARGUMENTS(a, b, c, d));        \
        return usable;                                                                             \
    }

#define FREES(id, function, size)                                                                  \
    BEGIN_HOOK(id) {                                                                               \
        if (unlikely(filter_may_hold(a))) {                                                        \
            forward_watched_free((void *)a, b, c, function, static_originals[STATIC_##id]);        \
            return 0;                                                                              \
        }                                                                                          \
        return CALL_ORIGINAL(id);                                                                  \
    }

#define AS_HOOK(id, symbol, function, shape, size) shape(id, FUNCTION_##function, size)
STATIC_FUNCTIONS(AS_HOOK)

#define AS_ENTRY(id, symbol, ...) {symbol, (void (*)(void))on_##id},
const struct static_hook static_hooks[STATIC_COUNT] = {STATIC_FUNCTIONS(AS_ENTRY)};

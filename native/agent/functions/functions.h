// The real functions behind the hooks, and the allocator that they belong to. Hooks read
// `real_functions`, which is filled before any slot is patched and keeps its values for ever.
#pragma once

#include "base/function_list.h"
#include "base/part.h"

#include <stdatomic.h>
#include <stdint.h>

extern const struct part functions_part;

// What the process would call without the agent; 0 for a function that is not hooked.
extern INTERNAL uintptr_t real_functions[FUNCTION_COUNT];

// What a hook calls: the real function, or while that has its entry patched, a way past the patch.
extern INTERNAL uintptr_t call_targets[FUNCTION_COUNT];

// The latter as a `type *`.
#define REAL(id, type) ((type *)call_targets[FUNCTION_##id])

// Makes `target` the call target of each function whose real address is `real`.
void functions_route(uintptr_t real, uintptr_t target);

// FUNCTION_COUNT for any other symbol.
enum function functions_find(const char *symbol);
// The base name of the library that defines malloc.
const char *functions_allocator(void);
// Whether that library is libc.
bool functions_allocator_is_libc(void);
// Whether it is jemalloc's shared library, which holds no code but the allocator's.
bool functions_allocator_is_jemalloc(void);
// Whether every form of new and delete is the C++ runtime's own, and none has been replaced.
bool functions_cxx_is_stock(void);
// Whether `address` is in the library that defines malloc, unless that is libc.
bool functions_in_other_allocator(uintptr_t address);
// What the allocator says a block can hold; 0 when it does not tell. Also inside a hook.
size_t functions_usable_size(void *block);
// The address by which the program knows a function. It differs from the real one when an
// executable that is not position-independent takes it: then it is that executable's PLT stub.
uintptr_t functions_public_address(enum function function);

// An address in libc's code.
uintptr_t functions_libc(void);

// The rest is about allocators other than the process's, whose entries detour/ has patched.
enum {
    BUNDLED_LIMIT = 16
};

// An address in each one's library. Index 0 stands for the process's allocator.
extern INTERNAL uintptr_t bundled_allocators[BUNDLED_LIMIT];
// Whether one of them is inside the program or one of its libraries.
extern INTERNAL bool linked_in_allocator_is_hooked;
// In this recording.
extern INTERNAL atomic_bool bundled_allocator_was_sampled;

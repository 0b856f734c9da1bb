// The real functions behind the hooks, and the allocator that they belong to. Hooks read
// `real_functions`, which is filled before any slot is patched and keeps its values for ever.
#pragma once

#include "base/function_list.h"
#include "base/part.h"

#include <stdint.h>

extern const struct part functions_part;

// What the process would call without the agent; 0 for a function that is not hooked.
extern INTERNAL uintptr_t real_functions[FUNCTION_COUNT];

// The real function as a `type *`.
#define REAL(id, type) ((type *)real_functions[FUNCTION_##id])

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

// Whether an allocator that is linked into the program has its entries patched. detour/ says so.
extern INTERNAL bool linked_in_allocator_is_hooked;

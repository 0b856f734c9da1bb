// Tells by its symbols whether a library holds an allocator, and where the functions are.
// Only from a dl_iterate_phdr callback, one thread at a time. Never inside a hook.
#pragma once

#include "base/function_list.h"
#include "elf/symbol_table.h"

#include <link.h>

enum {
    ALLOCATOR_PREFIX_SIZE = 64
};

struct spelling {
    char prefix[ALLOCATOR_PREFIX_SIZE]; // Before "malloc", "free" and their kin.
    bool has_malloc_family;             // Otherwise it has only names such as mi_malloc.
};

// A quick test that rules out most libraries.
bool allocator_may_be_in(const struct dl_phdr_info *module);
// These read every symbol's name.
bool allocator_find(const struct loaded_library *library, struct spelling *spelling);
// One for each of the hooked functions, with no address where there is nothing to patch.
// The result lasts until the next call.
const struct wanted_function *allocator_functions(const struct loaded_library *library,
                                                  const struct spelling *spelling);

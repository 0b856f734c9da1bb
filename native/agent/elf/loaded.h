// Which library holds an address, answered without the loader's lock.
//
// Any thread, inside a hook, unless a comment says otherwise. The address must be one whose
// library stays loaded meanwhile, such as a return address on the caller's own stack.
#pragma once

#include "elf/layout.h"

struct loaded_library {
    struct layout layout;
    const char *path; // The loader's own string; empty for the program.
    size_t path_length;
    // Of its place, path and content: a library that takes over the address has another.
    uint64_t fingerprint;
    bool is_permanent; // It is never unloaded.
};

bool loaded_find(uintptr_t address, struct loaded_library *found);
// Whether the library with this fingerprint is what holds `address` now.
bool loaded_still_holds(uintptr_t address, uint64_t fingerprint);

// Takes the loader's lock, so not inside a hook.
void loaded_refresh(void);
// Whether a refresh has met such a library.
enum known_library {
    LIBRARY_JVM = 1,
    LIBRARY_CXX_RUNTIME = 2
};
bool loaded_has_seen(enum known_library which);

void loaded_release(void);

// Points one module's slots at the hooks, and back. Only from a dl_iterate_phdr callback, one
// thread at a time, and never for a module that the loader is still relocating.
//
// Nothing is remembered: a slot's value says all, so an unloaded module leaves nothing behind.
#pragma once

#include <link.h>
#include <stdbool.h>

struct patch_scope {
    bool mappings;
    bool deletes; // C++'s operator delete.
    bool entries; // The allocators' entries get patched too.
};

// What it must leave alone is noted in hooks/gaps.h.
void patch_install(const struct dl_phdr_info *module, struct patch_scope scope);
// For the C++ runtime, once it is patched: whether all that it allocates and frees meets a hook.
bool patch_is_complete(const struct dl_phdr_info *module);
// A slot that was not bound yet is left bound, to the function that its hook forwarded to.
void patch_remove(const struct dl_phdr_info *module);

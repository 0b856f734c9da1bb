// Makes the stubs for one library's allocator, and switches its entries between them and the
// original code. Only from a dl_iterate_phdr callback, one thread at a time.
#pragma once

#include "base/failure.h"
#include "detour/allocators.h"
#include "detour/entries.h"

struct plan {
    struct spelling spelling;
    unsigned number; // Its index in `bundled_allocators`.
    struct entries entries;
};

// The message is a clause such as "je_free cannot be patched safely, because ...".
bool plan_install(struct plan *plan, const struct loaded_library *library, bool has_run,
                  struct failure *failure);
// Entries that cannot be restored stay patched, which is harmless: the hooks only forward.
void plan_remove(struct plan *plan);
// Once the library is unloaded.
void plan_forget(struct plan *plan);

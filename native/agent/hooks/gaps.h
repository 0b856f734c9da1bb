// Tells of the libraries whose slots could not be pointed at the hooks, and why.
// Only from a dl_iterate_phdr callback, one thread at a time.
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

void gaps_note_unwritable(const struct dl_phdr_info *module);
// The module's slot for malloc or one of its kin leads to `target`, which is not the process's.
// Under `entries` that is no gap, where the call ends in an allocator that gets patched.
void gaps_note_bound_elsewhere(const struct dl_phdr_info *module, uintptr_t target, bool entries);
// Raises the notices for what was noted since the last call.
void gaps_tell(void);

// Writes jumps over the entries of functions, and takes them away. Not for use inside a hook.
#pragma once

#include "detour/prologue.h"

#include <stdbool.h>

// Writable stubs just below `address`, or NULL. Once in use they must stay for ever.
struct stub *stubs_map(uintptr_t address, size_t count);
bool stubs_make_executable(struct stub *stubs, size_t count);
void stubs_unmap(struct stub *stubs, size_t count);

// All or none, while no other thread runs and none stands within the bytes that change.
// Gives 0, or an errno value: EPERM from ptrace, EACCES when code may not be written, or EBUSY.
int entries_write(const struct entry_plan *plans, size_t count, bool installs);

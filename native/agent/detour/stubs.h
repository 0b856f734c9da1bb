// Memory for stubs, within a jump of a library's code. Not for use inside a hook.
#pragma once

#include "base/span.h"
#include "detour/prologue.h"

#include <stdbool.h>

// Writable stubs within reach of all of `code`, or NULL.
struct stub *stubs_map(struct span code, size_t count);
// They are never writable and executable at once.
bool stubs_make_executable(struct stub *stubs, size_t count);
// A thread may stand in a stub long after its jump has gone, so only for stubs that were never
// used, or whose library was unloaded.
void stubs_unmap(struct stub *stubs, size_t count);

// Some calls pass no GOT slot: those through a pointer that was copied earlier, and those to an
// allocator inside the caller's own library. Under the options `entries` and `static` the
// allocators' own entries are patched, so that these are seen too. Not for use inside a hook.
#pragma once

#include "base/part.h"

#include <stdint.h>

extern const struct part detour_part;

// On the thread that loads the library at this address, before its constructors. Keeps errno.
void detour_meet_library(uintptr_t address);

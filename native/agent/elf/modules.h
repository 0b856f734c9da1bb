// The libraries that are loaded, as the unwinder knows them.
#pragma once

#include "base/part.h"
#include "constants/constants.h"
#include "elf/demangle.h"

// Brings the list up to date with the loader's. Called before recording starts, and whenever a
// library may have come or gone: from any thread and from several at once, never from inside an
// allocation hook, and possibly with the loader's lock held (from a constructor).
void modules_refresh(void);
// Within a walk: the library that holds a function which stays loaded. Slow, so keep the answer.
constant_ref modules_library_at(uintptr_t address);
// While no walk runs: constants were swept, so drop every cached reference.
void modules_forget_constants(void);
// After the last walk of a recording. Gives all memory back.
void modules_release(void);

extern const struct part modules_part;

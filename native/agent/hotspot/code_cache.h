// The code cache, where the interpreter, stubs and compiled methods live, each in a "blob".
// Any thread, inside a hook, once vm_is_ready. What the JVM has committed of it stays readable.
#pragma once

#include "hotspot/hotspot.h"

#include <stdbool.h>
#include <stdint.h>

// For vm_discover.
bool code_cache_locate(void);
// The blob that holds `pc`, or 0.
uintptr_t code_cache_find(uintptr_t pc);

// The JVM's performance counters, which jstat shows. Any thread, also inside a hook, once
// vm_is_ready. A lookup is a linear search, and its answer stays right for the life of the process.
#pragma once

#include <stdint.h>

// The address of a 64-bit counter such as "sun.rt.safepoints". 0 when the JVM has not made it yet,
// or runs with -XX:-UsePerfData.
uintptr_t vm_counter(const char *name);

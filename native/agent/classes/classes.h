// Classes, as a kind of resource: who defines them, and when their loader is unloaded.
#pragma once

#include "base/function_list.h"
#include "base/part.h"

#include <stdint.h>

extern const struct part classes_part;

// Inside the hook, with what the real function returned: a local reference, or 0. Keeps errno.
void classes_defined(enum function function, uintptr_t reference, int32_t size);

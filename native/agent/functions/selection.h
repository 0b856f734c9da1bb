// The options `function`, `minsize` and `maxsize`.
#pragma once

#include "functions/functions.h"

// When a recording starts.
void selection_set(const struct options *options);
// Both inside a hook, with a workspace.
bool selection_admits(enum function function, size_t size);
bool selection_has(enum function function);

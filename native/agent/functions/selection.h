// The options `function`, `minsize` and `maxsize`.
#pragma once

#include "functions/functions.h"

struct selection {
    uint64_t min_size, max_size;
    bool has[FUNCTION_COUNT];
};

extern INTERNAL struct selection selection;

// When a recording starts.
void selection_set(const struct options *options);

// Inside a hook, with a workspace.
static inline bool selection_admits(enum function function, size_t size) {
    return selection.has[function] && size >= selection.min_size && size <= selection.max_size;
}

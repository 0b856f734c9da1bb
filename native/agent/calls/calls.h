// Traced calls. Called inside hooks.
#pragma once

#include "hooks/functions.h"

#include <stdint.h>

struct traced_call {
    enum function function;
    uint64_t arguments[4]; // As the program passed them; those that the function lacks are junk.
    uint64_t size;         // The bytes asked for; 0 for a free.
    uint64_t result;       // The block; 0 for a failure or a free.
    int error;             // Why it failed, or 0.
};

// Under the `trace` option, after each allocator call that the program made (before it, for a
// free), failed ones too. The option's filters are not applied yet. Keeps errno.
void calls_trace(const struct traced_call *call);

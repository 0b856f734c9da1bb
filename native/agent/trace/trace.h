// Traced calls.
#pragma once

#include "base/compiler.h"
#include "base/part.h"
#include "functions/functions.h"

#include <stdint.h>

#include <stdatomic.h>

struct traced_call {
    enum function function;
    uint64_t arguments[6]; // As the program passed them; those that the function lacks are junk.
    uint64_t size;         // The bytes asked for; 0 for a free.
    uint64_t result;       // The block; 0 for a failure or a free.
    int error;             // Why it failed, or 0.
};

extern INTERNAL atomic_bool trace_is_on;

// Inside a hook, after each call that the program made (before it, for a free), failed ones too.
// Does nothing without the `trace` option, applies the option's filters, and keeps errno.
void trace_call(const struct traced_call *call);

// Writes profiler.Call and LostCalls.
extern const struct part trace_part;

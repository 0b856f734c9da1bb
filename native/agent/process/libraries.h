// Where the loaded libraries lie. Takes the loader's lock, so not for use inside a hook.
#pragma once

#include "base/span.h"
#include "process/layout.h"

struct library_spans {
    struct span whole;
    struct span data; // The largest writable segment, with its zeroed part.
};

// Zeros when no library holds that address.
struct library_spans libraries_find(uintptr_t address);
// The agent's own library goes to the agent. Zeroed data, which no file backs, goes to the JVM for
// libjvm and with the files for the others. Gives libjvm's data, or zeros.
struct span libraries_claim(struct process_layout *layout);

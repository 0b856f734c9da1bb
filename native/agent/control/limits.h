// Keeps the agent to a small share of what the process's limits leave. Not for use inside a hook.
#pragma once

#include "base/failure.h"
#include "options/options.h"

// Lowers `memory_limit` to suit a limit on address space or data, or refuses.
bool limits_fit_memory(struct options *options, struct failure *failure);
// Whether the program could still start a fair number of threads beside ours.
bool limits_allow_threads(void);

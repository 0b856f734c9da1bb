// Threads, as a kind of resource. The hook only notes who started one. The control thread measures
// and names those that last, and sees them end, so a new thread runs none of the agent's code.
#pragma once

#include "base/part.h"

#include <pthread.h>
#include <stdint.h>

extern const struct part threads_part;

// Inside the hook, after the real call. Keeps errno.
void threads_started(const pthread_t *handle, uintptr_t routine, uintptr_t argument);

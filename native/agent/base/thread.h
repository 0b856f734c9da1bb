// The agent's own threads. Not for use inside a hook.
#pragma once

#include <stdbool.h>

// Starts a detached thread that takes no signal and whose allocations are not recorded.
// `name` has at most 15 bytes. Sets errno on failure.
bool thread_spawn(const char *name, void (*run)(void *argument), void *argument);
// Whether every thread of the program has ended, so that ours alone keep the process alive.
bool thread_program_has_ended(void);
void thread_after_fork(void);

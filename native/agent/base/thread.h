// The agent's own threads. Not for use inside a hook.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Starts a detached thread that takes no signal and whose allocations are not recorded.
// `name` has at most 15 bytes. Sets errno on failure.
bool thread_spawn(const char *name, void (*run)(void *argument), void *argument);
// Whether every thread of the program has ended, so that ours alone keep the process alive.
bool thread_program_has_ended(void);
size_t thread_agent_count(void);
bool thread_is_agents(void);
// Where the first frame of one of our threads lies, if that is in this range; otherwise 0.
// Takes no lock.
uintptr_t thread_first_frame_in(uintptr_t start, uintptr_t end);
void thread_after_fork(void);

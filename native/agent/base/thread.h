// The agent's own threads. They take no signals, and their allocations are not recorded.
// Not for use inside a hook.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum agent_thread {
    THREAD_CONTROL,
    THREAD_WRITER,
    THREAD_POOLS,
    AGENT_THREADS
};

// Returns once the new thread has run `prepare`, which may be NULL. If that gives an errno, the
// thread ends there. The result is 0 or an errno.
int thread_spawn(enum agent_thread thread, int (*prepare)(void), void (*run)(void));
// Waits until the kernel no longer counts the thread as part of the process.
bool thread_await_end(enum agent_thread thread, int64_t patience_nanos);
// Whether the kernel would answer a change of user or group for our threads as for the caller.
bool threads_have_callers_privileges(void);

// Whether every thread of the program has ended, so that ours alone keep the process alive.
bool thread_program_has_ended(void);
size_t thread_agent_count(void);
bool thread_is_agents(void);
// Where the first frame of one of our threads lies, if that is in this range; otherwise 0.
// Takes no lock.
uintptr_t thread_first_frame_in(uintptr_t start, uintptr_t end);
void threads_after_fork(void);

// Runs a function while every other thread of the process stands still.
//
// The agent installs no signal handler, so a short-lived helper task, which shares the process's
// memory, stops the threads with ptrace. Under a seccomp filter that call may kill the process, so
// it is never made there. Not for use inside a hook.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    FROZEN_REGISTERS = 34,
    FREEZE_UNDER_FILTER = -1
};

struct frozen_thread {
    pid_t id;
    int pending_signal;
    bool is_in_system_call, was_running;
    uintptr_t pc, sp, thread_pointer;
    uintptr_t registers[FROZEN_REGISTERS]; // All general ones, in the kernel's order.
};

// It runs with the caller's thread-local storage, but maybe not on its stack. A frozen thread may
// hold any lock, so it may take none: no malloc, no memory_map, no notice_raise.
typedef void frozen_work(const struct frozen_thread *others, size_t count, void *context);

// The memory for a freeze. It is mapped beforehand, so that a scan knows to leave it out.
struct freezer {
    char *stack;
    struct frozen_thread *threads;
    size_t capacity;
    int64_t patience; // How long the threads may take to stop. freezer_open sets no limit.
    int64_t pause;    // Of the last freeze, from when the first thread was asked to stop.
};

bool freezer_open(struct freezer *freezer);
void freezer_close(struct freezer *freezer);

// Gives 0 when `work` has run to its end, or else FREEZE_UNDER_FILTER or an errno value: EPERM when
// ptrace is not allowed, or the process is being debugged, and ETIMEDOUT past the patience.
int freeze_and_run(struct freezer *freezer, frozen_work *work, void *context);
// From the work: the thread will go on at `pc`.
bool frozen_thread_move(const struct frozen_thread *thread, uintptr_t pc);

// Of the whole process; 0 when they cannot be listed.
size_t threads_count(void);

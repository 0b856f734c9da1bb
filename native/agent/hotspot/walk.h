// Walks the calling thread's Java frames. Inside a hook, on a JavaThread, once vm_is_ready.
//
// A stack alternates between runs of native frames and runs of Java frames. The JVM leaves an
// anchor where each run of Java frames begins. A walk reads only within the thread's stack.
#pragma once

#include "elf/unwind.h"
#include "frames/frames.h"

#include <stdbool.h>
#include <stdint.h>

struct frozen_window;

struct java_walk {
    struct registers at;     // The innermost frame of the next run; sp is 0 when there is none.
    struct registers caller; // After JAVA_CALLED: the native frame that called into Java.
    struct frozen_window *window;

    // The rest is private.
    struct read_log *read_log;
    uintptr_t thread, stack_low, stack_high;
    bool is_first_run;
};

enum java_end {
    JAVA_CALLED,  // Native code called these frames.
    JAVA_STARTED, // A virtual thread starts with them.
    JAVA_LOST,    // The stack is truncated here, or `frames` overflowed.
};

// These three run while no walk does. java_walks_start gives false without memory.
bool java_walks_start(void);
void java_walks_forget(void);
void java_walks_stop(void);

void java_walk_begin(struct java_walk *walk, uintptr_t thread, struct frozen_window *window,
                     struct read_log *read_log);
// Whether the thread left Java code without an anchor, as for a collector's barrier or a critical
// downcall. Then unwind the native frames, and pass the first one in the code cache to
// java_walk_enter, which gives false when the stack is truncated there.
bool java_walk_lacks_anchor(const struct java_walk *walk);
bool java_walk_enter(struct java_walk *walk, struct registers first, struct frames *frames);
// Adds the run of frames at `walk->at`, and moves on to the next run.
enum java_end java_walk_run(struct java_walk *walk, struct frames *frames);

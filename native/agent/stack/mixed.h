// Joins the native unwinder and the Java walker into one list of frames. Inside a hook.
#pragma once

#include "elf/unwind.h"
#include "frames/frames.h"
#include "hotspot/hotspot.h"
#include "options/options.h"
#include "stack/capture.h"

struct mixed_walk {
    enum cstack mode;
    struct registers start; // The innermost native frame.
    struct stack_bounds *bounds;
    uint8_t *origin;       // The thread's enum thread_origin, which a walk finds out once.
    uintptr_t java_thread; // 0 for any other thread.
    struct frozen_window *window;
};

// Whether it reached the thread's first frame.
bool mixed_walk(const struct mixed_walk *walk, struct frames *frames);

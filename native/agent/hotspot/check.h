// The agent checks what it reads from the JVM against something that it knows. A failed check
// leaves the frame or the figure unknown, and this says so. Any thread, also inside a hook.
#pragma once

#include <stdbool.h>

enum vm_check {
    CHECK_THREAD_RECORD,
    CHECK_INTERPRETED_FRAME,
    CHECK_ENTRY_FRAME,
    CHECK_FRAME_SIZE,
    CHECK_INLINED_METHODS,
    CHECK_LINE_TABLE,
    CHECK_THREAD_OBJECT,
    CHECK_FROZEN_FRAMES,
    CHECK_HEAP_BOUNDS,
    CHECK_COUNT
};

// For a check that never fails on a JVM which is understood. Gives `passed`.
bool vm_check(enum vm_check check, bool passed);
// For a read that an unlucky moment can spoil too: once it has passed, a failure says nothing
// about the layout. Gives `passed`.
bool vm_check_until_passed(enum vm_check check, bool passed);

#include "hotspot/check.h"

#include "base/notice.h"

#include <stdatomic.h>

static const char short_stacks[] = "Some stacks end early, and are marked truncated";

static const struct {
    const char *code, *effect, *structure;
} checks[CHECK_COUNT] = {
    [CHECK_THREAD_RECORD] = {"no-java-frames", "Stacks have native frames only", "its threads"},
    [CHECK_INTERPRETED_FRAME] = {"jvm-frames", short_stacks, "interpreted frames"},
    [CHECK_ENTRY_FRAME] = {"jvm-frames", short_stacks, "calls from native code"},
    [CHECK_FRAME_SIZE] = {"jvm-frames", short_stacks, "frames that take value objects"},
    [CHECK_INLINED_METHODS] = {"jvm-frames", short_stacks, "the methods of compiled frames"},
    [CHECK_FROZEN_FRAMES] = {"jvm-frames", short_stacks, "the frames of virtual threads"},
    [CHECK_LINE_TABLE] = {"jvm-lines", "Some Java frames have no line", "line numbers"},
    [CHECK_THREAD_OBJECT] = {"jvm-thread-names", "Threads have only the kernel's short names",
                             "Java objects"},
    [CHECK_HEAP_BOUNDS] = {"jvm-heap",
                           "The size of the Java heap is unknown, and it counts as the JVM's own "
                           "memory or as unexplained",
                           "the bounds of its heap"},
};

static atomic_bool has_passed[CHECK_COUNT];

bool vm_check(enum vm_check check, bool passed) {
    if (!passed) {
        notice_raise(checks[check].code,
                     "%s: this JVM does not lay out %s as the agent expects. A later release of "
                     "jfr-recorder may know this JVM.",
                     checks[check].effect, checks[check].structure);
    }
    return passed;
}

bool vm_check_until_passed(enum vm_check check, bool passed) {
    if (!atomic_load_explicit(&has_passed[check], memory_order_relaxed) &&
        vm_check(check, passed)) {
        atomic_store_explicit(&has_passed[check], true, memory_order_relaxed);
    }
    return passed;
}

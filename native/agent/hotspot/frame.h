// What HotSpot's frames have in common on x86-64 and aarch64. Inside a hook, once vm_is_ready.
#pragma once

#include "elf/machine.h"
#include "hotspot/code_cache.h"
#include "hotspot/layout.h"
#include "hotspot/load.h"

// Each frame ends in its caller's frame pointer and its return address. The frame pointer of an
// interpreter frame points to the first of the two. All in words.
enum {
    SLOT_CALLER_FP = 0,
    SLOT_RETURN = 1,
    LINK_WORDS = 2
};

// Read for each walk, since the JVM gives the unused end of it away while it starts.
static inline struct code_range interpreter_range(void) {
    uintptr_t queue = load_word(layout.code.interpreter);
    if (!queue) {
        return (struct code_range){0, 0};
    }
    return (struct code_range){load_word(queue + layout.code.queue_start),
                               load_u32(queue + layout.code.queue_size)};
}

// Where runs of Java frames begin and end, for walk.c. Inside a hook.
#pragma once

#include "hotspot/blob.h"
#include "hotspot/frame.h"
#include "hotspot/hotspot.h"

// Whether `size` bytes at `address` are on the stack, at or beyond the frame whose sp is `lowest`.
static inline bool on_stack(const struct java_walk *walk, uintptr_t lowest, uintptr_t address,
                            size_t size) {
    return address >= lowest && address <= walk->stack_high - size;
}

// `link` is where a frame saved its caller's frame pointer, and `sp` is the caller's.
static ALWAYS_INLINE struct registers caller_by_link(struct read_log *read_log, uintptr_t link,
                                                     uintptr_t sp) {
    uintptr_t pc = strip_return_address(read_log_read(read_log, slot(link, SLOT_RETURN)));
    return (struct registers){pc, sp, read_log_read(read_log, slot(link, SLOT_CALLER_FP))};
}

// The size of the compiled method's frame at `sp`, with its extension. 0 when that is not known.
uint32_t real_frame_size(const struct java_walk *walk, uintptr_t sp, struct code_position known);

// `entry` is the stub through which native code called Java. Both move the walk to the next run.
enum java_end leave_by_call_stub(struct java_walk *walk, struct registers entry);
enum java_end leave_by_upcall_stub(struct java_walk *walk, struct registers entry);

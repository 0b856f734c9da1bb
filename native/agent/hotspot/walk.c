// Walks the calling thread's Java frames.
#include "hotspot/hotspot.h"

#include "hotspot/anchor.h"
#include "hotspot/class_sources.h"
#include "hotspot/compiled.h"
#include "hotspot/frozen.h"
#include "hotspot/interpreted.h"
#include "hotspot/local_references.h"
#include "hotspot/structs.h"

bool java_walks_start(void) {
    local_references_start();
    class_sources_start();
    return interpreted_start() && compiled_start();
}

void java_walks_forget(void) {
    interpreted_forget();
    compiled_forget();
}

void java_walks_stop(void) {
    interpreted_stop();
    compiled_stop();
    class_sources_stop();
}

// Both fields are handles. This compares what they hold, and does not follow it into the heap.
static bool runs_virtual_thread(const struct java_walk *walk) {
    if (layout.thread.virtual_object == VM_ABSENT) {
        return false;
    }
    uintptr_t current = load_word(walk->thread + layout.thread.virtual_object);
    uintptr_t carrier = load_word(walk->thread + layout.thread.object);
    return current && carrier && load_word(current) != load_word(carrier);
}

// While the JVM turns a compiled frame into interpreter frames, those are laid out but not filled.
static bool is_half_built(const struct java_walk *walk, const struct frames *frames, size_t start) {
    return frames->count == start && walk->is_first_run &&
           read_log_read(walk->read_log, walk->thread + layout.thread.deoptimizing);
}

// Until the next safepoint, the address of a method stands for that method.
static void note_safepoints(struct read_log *read_log) {
    if (vm_safepoint_counter) {
        read_log_read(read_log, vm_safepoint_counter);
    } else {
        read_log_abandon(read_log);
    }
}

// Moves `frame` past consecutive interpreter frames. False when one of them makes no sense.
static ALWAYS_INLINE bool add_interpreted(const struct java_walk *walk, struct registers *frame,
                                          struct code_range interpreter, struct frames *frames) {
    const uint32_t stamp = (uint32_t)vm_safepoint_stamp();
    const intptr_t method_slot = layout.slot.method;
    const intptr_t bcp_slot = layout.slot.bcp;
    const uintptr_t last_fp = slot(walk->stack_high, -LINK_WORDS);
    const size_t limit = frames->limit;
    constant_ref *refs = frames->refs;
    size_t count = frames->count;
    uintptr_t lowest = frame->sp;
    uintptr_t fp = frame->fp;
    struct read_log *read_log = walk->read_log;
    if (unlikely(read_log)) {
        note_safepoints(read_log);
    }
    for (;;) {
        if (unlikely(fp < slot(lowest, -bcp_slot) || fp > last_fp)) {
            frames->count = count;
            return false;
        }
        uintptr_t method = read_log_read(read_log, slot(fp, method_slot));
        uintptr_t bcp = read_log_read(read_log, slot(fp, bcp_slot));
        refs[count] = interpreted_cached(method, bcp, stamp);
        if (unlikely(!refs[count])) {
            frames->count = count;
            if (!interpreted_add(frames, method, bcp, stamp)) {
                return false;
            }
        }
        count++;
        struct registers caller = caller_by_link(read_log, fp, 0);
        if (!code_range_holds(interpreter, caller.pc) || count > limit) {
            // A compiled caller's frame was stretched to hold the locals. This is its own sp.
            caller.sp = read_log_read(read_log, slot(fp, layout.slot.sender_sp));
            *frame = caller;
            frames->count = count;
            return caller.sp > fp;
        }
        lowest = fp;
        fp = caller.fp;
    }
}

// Moves `frame` past one whose size is fixed.
static ALWAYS_INLINE bool pass_frame(const struct java_walk *walk, struct registers *frame,
                                     uint32_t size, struct code_range interpreter) {
    if (!on_stack(walk, frame->sp, frame->sp, size)) {
        return false;
    }
    uintptr_t link = slot(frame->sp + size, -LINK_WORDS);
    frame->sp += size;
    frame->pc = strip_return_address(read_log_read(walk->read_log, slot(link, SLOT_RETURN)));
    // Compiled code keeps data in the frame pointer, which would spoil a read log for nothing.
    bool is_noted = walk->read_log && (code_range_holds(interpreter, frame->pc) ||
                                       frame->pc == load_word(layout.code.call_stub_return));
    frame->fp = read_log_read(is_noted ? walk->read_log : NULL, slot(link, SLOT_CALLER_FP));
    return true;
}

// Adds the frames at `frame`. If it was deoptimized, they are those of its real return address.
static ALWAYS_INLINE struct code_position
add_generated(const struct java_walk *walk, struct registers frame, struct frames *frames) {
    struct code_position position = compiled_add(frame.pc, frames);
    if (unlikely(walk->read_log)) {
        compiled_note(walk->read_log, frame.pc, position.kind);
    }
    if (unlikely(position.kind == CODE_DEOPTIMIZED) &&
        on_stack(walk, frame.sp, frame.sp + position.offset, WORD)) {
        uintptr_t pc = strip_return_address(load_word(frame.sp + position.offset));
        return code_range_holds(code_cache, pc) ? compiled_add(pc, frames) : position;
    }
    return position;
}

static enum java_end add_run(struct java_walk *walk, struct frames *frames) {
    const struct code_range interpreter = interpreter_range();
    const uintptr_t call_stub_return = load_word(layout.code.call_stub_return);
    const size_t start = frames->count;
    struct registers frame = walk->at;
    bool goes_on = true;
    while (goes_on && !frames_overflowed(frames) && on_stack(walk, walk->stack_low, frame.sp, 0)) {
        if (code_range_holds(interpreter, frame.pc)) {
            goes_on = !is_half_built(walk, frames, start) &&
                      add_interpreted(walk, &frame, interpreter, frames);
            continue;
        }
        if (frame.pc == call_stub_return) {
            return leave_by_call_stub(walk, frame);
        }
        if (!code_range_holds(code_cache, frame.pc)) {
            break;
        }
        struct code_position position = add_generated(walk, frame, frames);
        if (likely(position.kind == CODE_JAVA) || position.kind == CODE_STUB ||
            position.kind == CODE_DOWNCALL) {
            goes_on = pass_frame(walk, &frame, position.offset, interpreter);
        } else if (position.kind == CODE_EXTENSIBLE) {
            uint32_t size = real_frame_size(walk, frame.sp, position);
            goes_on = size && pass_frame(walk, &frame, size, interpreter);
        } else if (position.kind == CODE_UPCALL) {
            return leave_by_upcall_stub(walk, frame);
        } else if (position.kind == CODE_CONTINUATION) {
            if (frames->count > start && runs_virtual_thread(walk)) {
                return JAVA_STARTED;
            }
            goes_on = pass_frame(walk, &frame, position.offset, interpreter);
        } else if (position.kind == CODE_RETURN_BARRIER && frames->count > start) {
            bool is_whole = frozen_add(walk->thread, walk->window, frames);
            return is_whole && runs_virtual_thread(walk) ? JAVA_STARTED : JAVA_LOST;
        } else {
            break;
        }
    }
    return JAVA_LOST;
}

enum java_end java_walk_run(struct java_walk *walk, struct frames *frames) {
    enum java_end end = add_run(walk, frames);
    walk->is_first_run = false;
    return end;
}

#include "hotspot/walk.h"

#include "hotspot/compiled.h"
#include "hotspot/frame.h"
#include "hotspot/frozen.h"
#include "hotspot/interpreted.h"
#include "hotspot/structs.h"
#include "hotspot/vm.h"

// Before JDK 22, one of the first few fields of an upcall stub says where its anchor is.
enum {
    UPCALL_FIELDS = 3
};

bool java_walks_start(void) {
    return interpreted_start() && compiled_start();
}

void java_walks_forget(void) {
    interpreted_forget();
    compiled_forget();
}

void java_walks_stop(void) {
    interpreted_stop();
    compiled_stop();
}

// Whether `size` bytes at `address` are on the stack, at or beyond the frame whose sp is `floor`.
static inline bool on_stack(const struct java_walk *walk, uintptr_t floor, uintptr_t address,
                            size_t size) {
    return address >= floor && address <= walk->stack_high - size;
}

static inline struct registers caller_by_link(uintptr_t link, uintptr_t sp) {
    return (struct registers){.pc = strip_return_address(load_word(slot(link, SLOT_RETURN))),
                              .sp = sp,
                              .fp = load_word(slot(link, SLOT_CALLER_FP))};
}

static struct registers read_anchor(const struct java_walk *walk, uintptr_t anchor) {
    struct registers frame = {.pc = load_word(anchor + layout.anchor.pc),
                              .sp = load_word(anchor + layout.anchor.sp),
                              .fp = load_word(anchor + layout.anchor.fp)};
    if (!frame.pc && on_stack(walk, walk->stack_low + WORD, frame.sp, 0)) {
        frame.pc = load_word(frame.sp - WORD);
    }
    frame.pc = strip_return_address(frame.pc);
    return frame;
}

void java_walk_begin(struct java_walk *walk, uintptr_t thread, struct frozen_window *window) {
    walk->window = window;
    walk->thread = thread;
    walk->stack_high = load_word(thread + layout.thread.stack_base);
    walk->stack_low = walk->stack_high - load_word(thread + layout.thread.stack_size);
    walk->is_first_run = true;
    walk->at = read_anchor(walk, thread + layout.thread.anchor);
}

bool java_walk_lacks_anchor(const struct java_walk *walk) {
    return !walk->at.sp && load_i32(walk->thread + layout.thread.state) == layout.thread.in_java;
}

// C1 calls G1's barriers through a stub that has a frame pointer, and pushes nothing for it.
static bool enter_by_barrier(struct java_walk *walk, struct registers stub, struct frames *frames) {
    if (!on_stack(walk, stub.sp, stub.fp, (size_t)LINK_WORDS * WORD)) {
        return false;
    }
    struct registers method = caller_by_link(stub.fp, slot(stub.fp, LINK_WORDS));
    uint32_t size = blob_add_outermost(code_cache_find(method.pc), frames);
    if (!size || !on_stack(walk, method.sp, method.sp, size)) {
        return false;
    }
    walk->at = caller_by_link(slot(method.sp + size, -LINK_WORDS), method.sp + size);
    return true;
}

// Other code may push registers around such a call, and a walk from there could take an old return
// address for a live one.
bool java_walk_enter(struct java_walk *walk, struct registers first, struct frames *frames) {
    uintptr_t blob = code_cache_find(first.pc);
    if (!blob || blob_add_outermost(blob, frames)) {
        return false;
    }
    walk->at = first;
    enum code_kind kind = compiled_add(first.pc, frames).kind;
    return kind == CODE_DOWNCALL ||
           (kind == CODE_G1_BARRIER && enter_by_barrier(walk, first, frames));
}

// `entry` is the stub through which native code called Java, and `anchor` what it saved.
static enum java_end leave_run(struct java_walk *walk, struct registers entry, uintptr_t anchor) {
    if (!on_stack(walk, entry.sp, entry.fp, (size_t)LINK_WORDS * WORD) ||
        !on_stack(walk, entry.sp, anchor, layout.anchor.size)) {
        return JAVA_LOST;
    }
    walk->caller = caller_by_link(entry.fp, slot(entry.fp, LINK_WORDS));
    walk->at = read_anchor(walk, anchor);
    return !walk->at.sp || walk->at.sp > entry.fp ? JAVA_CALLED : JAVA_LOST;
}

static enum java_end leave_by_call_stub(struct java_walk *walk, struct registers entry) {
    uintptr_t wrapper_at = slot(entry.fp, layout.slot.call_wrapper);
    if (!on_stack(walk, entry.sp, wrapper_at, WORD)) {
        return JAVA_LOST;
    }
    return leave_run(walk, entry, load_word(wrapper_at) + layout.anchor.in_call_wrapper);
}

// The stub's frame holds the anchor, and after it the thread, which shows that it is the anchor.
static enum java_end leave_by_upcall_stub(struct java_walk *walk, struct registers entry) {
    uintptr_t blob = code_cache_find(entry.pc);
    bool is_listed = layout.blob.upcall_data != VM_ABSENT;
    uintptr_t field =
        blob + (is_listed ? layout.blob.upcall_data : layout.blob.runtime_header_size);
    for (int i = 0; blob && i < (is_listed ? 1 : UPCALL_FIELDS); i++, field += WORD) {
        uintptr_t anchor = entry.sp + load_u32(field);
        if (anchor < entry.fp && on_stack(walk, entry.sp, anchor, layout.anchor.size + WORD) &&
            load_word(anchor + layout.anchor.size) == walk->thread) {
            return leave_run(walk, entry, anchor);
        }
    }
    return JAVA_LOST;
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
           load_word(walk->thread + layout.thread.deoptimizing);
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
    uintptr_t floor = frame->sp;
    uintptr_t fp = frame->fp;
    for (;;) {
        if (unlikely(fp < slot(floor, -bcp_slot) || fp > last_fp)) {
            frames->count = count;
            return false;
        }
        uintptr_t method = load_word(slot(fp, method_slot));
        uintptr_t bcp = load_word(slot(fp, bcp_slot));
        refs[count] = interpreted_cached(method, bcp, stamp);
        if (unlikely(!refs[count])) {
            frames->count = count;
            if (!interpreted_add(frames, method, bcp, stamp)) {
                return false;
            }
        }
        count++;
        struct registers caller = caller_by_link(fp, 0);
        if (!code_range_holds(interpreter, caller.pc) || count > limit) {
            // A compiled caller's frame was stretched to hold the locals. This is its own sp.
            caller.sp = load_word(slot(fp, layout.slot.sender_sp));
            *frame = caller;
            frames->count = count;
            return caller.sp > fp;
        }
        floor = fp;
        fp = caller.fp;
    }
}

static enum java_end add_run(struct java_walk *walk, struct frames *frames) {
    const struct code_range interpreter = interpreter_range();
    const uintptr_t call_stub_return = load_word(layout.code.call_stub_return);
    const size_t start = frames->count;
    struct registers frame = walk->at;
    bool was_deoptimized = false;
    while (!frames_overflowed(frames) && on_stack(walk, walk->stack_low, frame.sp, 0)) {
        if (code_range_holds(interpreter, frame.pc)) {
            if (is_half_built(walk, frames, start) ||
                !add_interpreted(walk, &frame, interpreter, frames)) {
                break;
            }
            continue;
        }
        if (frame.pc == call_stub_return) {
            return leave_by_call_stub(walk, frame);
        }
        if (!code_range_holds(code_cache, frame.pc)) {
            break;
        }
        struct code_site site = compiled_add(frame.pc, frames);
        uintptr_t target = frame.sp + site.offset;
        if (unlikely(site.kind != CODE_JAVA)) {
            if (site.kind == CODE_UPCALL) {
                return leave_by_upcall_stub(walk, frame);
            }
            if (site.kind == CODE_RETURN_BARRIER && frames->count > start) {
                bool whole = frozen_add(walk->thread, walk->window, frames);
                return whole && runs_virtual_thread(walk) ? JAVA_STARTED : JAVA_LOST;
            }
            if (site.kind == CODE_CONTINUATION && frames->count > start &&
                runs_virtual_thread(walk)) {
                return JAVA_STARTED;
            }
            if (site.kind == CODE_DEOPTIMIZED && !was_deoptimized &&
                on_stack(walk, frame.sp, target, WORD)) {
                frame.pc = strip_return_address(load_word(target));
                was_deoptimized = true;
                continue;
            }
            if (site.kind != CODE_STUB && site.kind != CODE_DOWNCALL &&
                site.kind != CODE_CONTINUATION) {
                break;
            }
        }
        if (target > walk->stack_high) {
            break;
        }
        frame = caller_by_link(slot(target, -LINK_WORDS), target);
        was_deoptimized = false;
    }
    return JAVA_LOST;
}

enum java_end java_walk_run(struct java_walk *walk, struct frames *frames) {
    enum java_end end = add_run(walk, frames);
    walk->is_first_run = false;
    return end;
}

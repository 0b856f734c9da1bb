#include "hotspot/anchor.h"

#include "hotspot/check.h"
#include "hotspot/compiled.h"
#include "hotspot/extension.h"
#include "hotspot/structs.h"

// Before JDK 22, one of the first few fields of an upcall stub says where its anchor is.
enum {
    UPCALL_FIELDS = 3
};

static struct registers read_anchor(const struct java_walk *walk, uintptr_t anchor) {
    struct registers frame = {.sp = read_log_read(walk->read_log, anchor + layout.anchor.sp)};
    if (!frame.sp) {
        return frame;
    }
    frame.fp = read_log_read(walk->read_log, anchor + layout.anchor.fp);
    frame.pc = read_log_read(walk->read_log, anchor + layout.anchor.pc);
    if (!frame.pc && on_stack(walk, walk->stack_low + WORD, frame.sp, 0)) {
        frame.pc = read_log_read(walk->read_log, frame.sp - WORD);
    }
    frame.pc = strip_return_address(frame.pc);
    return frame;
}

void java_walk_begin(struct java_walk *walk, uintptr_t thread, struct frozen_window *window,
                     struct read_log *read_log) {
    walk->window = window;
    walk->read_log = read_log;
    walk->thread = thread;
    walk->stack_high = load_word(thread + layout.thread.stack_base);
    walk->stack_low = walk->stack_high - load_word(thread + layout.thread.stack_size);
    walk->is_first_run = true;
    walk->at = read_anchor(walk, thread + layout.thread.anchor);
}

bool java_walk_lacks_anchor(const struct java_walk *walk) {
    return !walk->at.sp &&
           (int32_t)read_log_read(walk->read_log, walk->thread + layout.thread.state) ==
               layout.thread.in_java;
}

uint32_t real_frame_size(const struct java_walk *walk, uintptr_t sp, struct code_position known) {
    if (known.kind == CODE_UNKNOWN || !on_stack(walk, sp, sp, known.offset)) {
        return 0;
    }
    return known.kind == CODE_EXTENSIBLE
               ? extension_real_size(known.offset, load_word(sp + extension_slot(known.offset)))
               : known.offset;
}

// C1 calls G1's barriers through a stub that has a frame pointer, and pushes nothing for it.
static bool enter_by_barrier(struct java_walk *walk, struct registers stub, struct frames *frames) {
    if (!on_stack(walk, stub.sp, stub.fp, (size_t)LINK_WORDS * WORD)) {
        return false;
    }
    struct registers method = caller_by_link(NULL, stub.fp, slot(stub.fp, LINK_WORDS));
    uint32_t size =
        real_frame_size(walk, method.sp, blob_add_outermost(code_cache_find(method.pc), frames));
    if (!size || !on_stack(walk, method.sp, method.sp, size)) {
        return false;
    }
    walk->at = caller_by_link(NULL, slot(method.sp + size, -LINK_WORDS), method.sp + size);
    return true;
}

// Other code may push registers around such a call, and a walk from there could take an old return
// address for a live one.
bool java_walk_enter(struct java_walk *walk, struct registers first, struct frames *frames) {
    uintptr_t blob = code_cache_find(first.pc);
    if (!blob || blob_add_outermost(blob, frames).kind != CODE_UNKNOWN) {
        return false;
    }
    walk->at = first;
    enum code_kind kind = compiled_add(first.pc, frames).kind;
    return kind == CODE_DOWNCALL ||
           (kind == CODE_G1_BARRIER && enter_by_barrier(walk, first, frames));
}

// `anchor` is the one that the entry stub saved.
static enum java_end leave_run(struct java_walk *walk, struct registers entry, uintptr_t anchor) {
    if (!on_stack(walk, entry.sp, entry.fp, (size_t)LINK_WORDS * WORD) ||
        !on_stack(walk, entry.sp, anchor, layout.anchor.size)) {
        return JAVA_LOST;
    }
    walk->caller = caller_by_link(walk->read_log, entry.fp, slot(entry.fp, LINK_WORDS));
    walk->at = read_anchor(walk, anchor);
    return !walk->at.sp || walk->at.sp > entry.fp ? JAVA_CALLED : JAVA_LOST;
}

enum java_end leave_by_call_stub(struct java_walk *walk, struct registers entry) {
    uintptr_t wrapper_at = slot(entry.fp, layout.slot.call_wrapper);
    if (!on_stack(walk, entry.sp, wrapper_at, WORD)) {
        return JAVA_LOST;
    }
    // The wrapper starts with the thread, which shows that it is the wrapper.
    uintptr_t wrapper = read_log_read(walk->read_log, wrapper_at);
    bool is_wrapper = on_stack(walk, entry.fp, wrapper, WORD) && load_word(wrapper) == walk->thread;
    walk->call_wrapper = wrapper;
    return vm_check_until_passed(CHECK_ENTRY_FRAME, is_wrapper)
               ? leave_run(walk, entry, wrapper + layout.anchor.in_call_wrapper)
               : JAVA_LOST;
}

// The stub's frame holds the anchor, and after it the thread, which shows that it is the anchor.
enum java_end leave_by_upcall_stub(struct java_walk *walk, struct registers entry) {
    uintptr_t blob = code_cache_find(entry.pc);
    walk->call_wrapper = 0;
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

// The live part of the calling thread's stack.
#include "reachability/own_stack.h"

#include "base/probe.h"
#include "elf/loaded.h"
#include "elf/machine.h"
#include "elf/step.h"
#include "elf/unwind.h"

#include <unistd.h>

static bool is_in_library_of(uintptr_t function, uintptr_t pc) {
    struct loaded_library library;
    return loaded_find(function, &library) && layout_holds(&library.layout, pc - 1, PF_X);
}

static bool read_saved(uintptr_t cfa, const struct rule *rule, uintptr_t *value) {
    return rule->kind == RULE_SAVED_AT_OFFSET &&
           probe_read(value, cfa + (uintptr_t)(intptr_t)rule->offset, sizeof *value);
}

// Keeps the registers that the frame has saved, and moves to its caller.
static bool pass_frame(struct registers *at, struct own_stack *stack) {
    struct frame_rules rules;
    bool is_signal_frame = false;
    if (!step_rules(at->pc - 1, &rules, &is_signal_frame) || is_signal_frame ||
        rules.cfa.kind != RULE_IS_REGISTER ||
        (rules.cfa.register_number != DWARF_SP && rules.cfa.register_number != DWARF_FP)) {
        return false;
    }
    struct registers caller = *at;
    caller.sp = (rules.cfa.register_number == DWARF_SP ? at->sp : at->fp) +
                (uintptr_t)(intptr_t)rules.cfa.offset;
    size_t count = (size_t)(rules.highest_saved - rules.lowest_saved) / sizeof(uintptr_t) + 1;
    if (caller.sp <= at->sp || count > MOST_SAVED_REGISTERS - stack->saved_count ||
        !read_saved(caller.sp, &rules.return_address, &caller.pc) ||
        (rules.fp.kind != RULE_UNCHANGED && !read_saved(caller.sp, &rules.fp, &caller.fp)) ||
        !probe_read(stack->saved + stack->saved_count,
                    caller.sp + (uintptr_t)(intptr_t)rules.lowest_saved,
                    count * sizeof(uintptr_t))) {
        return false;
    }
    stack->saved_count += count;
    caller.pc = strip_return_address(caller.pc);
    *at = caller;
    return true;
}

NEVER_INLINE void own_stack_capture(struct own_stack *stack) {
    __builtin_unwind_init(); // This frame saves every register that its callers may still need.
    struct registers at;
    UNWIND_HERE(at);
    stack->saved_count = 0;
    // A function that no program takes the address of, which would make it one of its own stubs.
    uintptr_t in_libc = (uintptr_t)getpagesize;
    while ((is_in_library_of((uintptr_t)own_stack_capture, at.pc) ||
            is_in_library_of(in_libc, at.pc)) &&
           pass_frame(&at, stack)) {
    }
    stack->live_from = at.sp;
}

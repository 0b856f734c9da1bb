// Takes one step up the native stack.
#include "elf/unwind.h"

#include "base/memory.h"
#include "base/probe.h"
#include "elf/expression.h"
#include "elf/loaded.h"
#include "elf/machine.h"
#include "elf/step.h"

enum {
    WORD = sizeof(uintptr_t),
    MOST_SIGNAL_FRAMES = 16,
    LARGEST_FRAME = 16 << 20
};

void unwind_begin(struct unwinder *walk, struct registers start, enum unwind_method method,
                  struct stack_bounds *bounds) {
    *walk = (struct unwinder){.at = start, .method = method};
    if (stack_bounds_cover(bounds, start.sp)) {
        walk->readable_low = bounds->low;
        walk->readable_size = bounds->high - bounds->low - (WORD - 1);
    }
}

// On a signal stack or a coroutine's, whose bounds nobody tells.
static NEVER_INLINE bool reach_page(struct unwinder *walk, uintptr_t address) {
    uintptr_t page = address & ~(memory_page_size() - 1);
    if (address % WORD != 0 || !probe_readable(page, 1)) {
        return false;
    }
    walk->readable_low = page;
    walk->readable_size = memory_page_size() - (WORD - 1);
    return true;
}

// Frames hold padding that a sanitizer would object to, where wrong registers lead.
__attribute__((no_sanitize("address", "thread"))) static inline bool
read_stack(struct unwinder *walk, uintptr_t address, uintptr_t *value) {
    if (unlikely(address - walk->readable_low >= walk->readable_size) &&
        !reach_page(walk, address)) {
        return false;
    }
    typedef uintptr_t __attribute__((aligned(1), may_alias)) any_word;
    *value = *(const any_word *)address;
    return true;
}

static ALWAYS_INLINE enum unwind_result arrive(struct unwinder *walk, struct registers caller) {
    caller.pc = strip_return_address(caller.pc);
    unwind_move(walk, caller);
    return caller.pc == 0 ? UNWIND_OUTERMOST : UNWIND_CALLER;
}

static ALWAYS_INLINE enum unwind_result step_by_offsets(struct unwinder *walk,
                                                        const struct step *step) {
    struct registers caller = walk->at;
    uintptr_t base = step->kind == STEP_FROM_SP ? walk->at.sp : walk->at.fp;
    caller.sp = base + (uintptr_t)(intptr_t)step->cfa_offset;
    if (!FRAME_RECORD_GIVES_SP && walk->sp_is_guess && step->kind == STEP_FROM_SP) {
        // fp points at the place where this frame saved its caller's.
        caller.sp = step->fp_offset ? walk->at.fp - (uintptr_t)(intptr_t)step->fp_offset : 0;
    }
    if (unlikely(caller.sp <= walk->at.sp) ||
        !read_stack(walk, caller.sp + (uintptr_t)(intptr_t)step->return_offset, &caller.pc) ||
        (step->fp_offset &&
         !read_stack(walk, caller.sp + (uintptr_t)(intptr_t)step->fp_offset, &caller.fp))) {
        return UNWIND_LOST;
    }
    return arrive(walk, caller);
}

static enum unwind_result step_by_record(struct unwinder *walk) {
    uintptr_t record = walk->at.fp;
    struct registers caller = {.sp = record + 2 * (uintptr_t)WORD};
    // A record off the stack, or an empty one, means that fp held something else.
    if (record < walk->at.sp || record - walk->at.sp > LARGEST_FRAME || record % WORD != 0 ||
        !read_stack(walk, record, &caller.fp) || !read_stack(walk, record + WORD, &caller.pc) ||
        caller.pc == 0) {
        return UNWIND_LOST;
    }
    arrive(walk, caller);
    walk->sp_is_guess = !FRAME_RECORD_GIVES_SP;
    return UNWIND_CALLER;
}

static enum unwind_result step_out_of_signal(struct unwinder *walk) {
    uintptr_t context = walk->at.sp + SIGNAL_CONTEXT_OFFSET;
    struct registers stopped;
    if (walk->sp_is_guess || ++walk->signal_frames > MOST_SIGNAL_FRAMES ||
        !read_stack(walk, context + context_offset(DWARF_PC), &stopped.pc) ||
        !read_stack(walk, context + context_offset(DWARF_SP), &stopped.sp) ||
        !read_stack(walk, context + context_offset(DWARF_FP), &stopped.fp)) {
        return UNWIND_LOST;
    }
    unwind_move(walk, stopped);
    walk->pc_is_exact = true;
    walk->context = context;
    return UNWIND_CALLER;
}

static bool read_word(void *walk, uintptr_t address, uintptr_t *value) {
    return read_stack(walk, address, value);
}

static bool read_register(void *context, uint64_t number, uintptr_t *value) {
    struct unwinder *walk = context;
    switch (number) {
    case DWARF_SP:
        *value = walk->at.sp;
        return !walk->sp_is_guess;
    case DWARF_FP:
        *value = walk->at.fp;
        return true;
    case DWARF_PC:
        *value = walk->at.pc;
        return true;
    default:
        return walk->context && context_offset(number) &&
               read_stack(walk, walk->context + context_offset(number), value);
    }
}

static bool apply_rule(struct unwinder *walk, const struct rule *rule, const uintptr_t *cfa,
                       uintptr_t *value) {
    const struct expression_frame frame = {read_register, read_word, walk};
    uintptr_t offset = (uintptr_t)(intptr_t)rule->offset;
    switch (rule->kind) {
    case RULE_SAVED_AT_OFFSET:
    case RULE_IS_OFFSET:
        *value = (cfa ? *cfa : 0) + offset;
        break;
    case RULE_IS_REGISTER:
        if (!read_register(walk, rule->register_number, value)) {
            return false;
        }
        *value += offset;
        break;
    case RULE_SAVED_AT_EXPRESSION:
    case RULE_IS_EXPRESSION:
        if (!expression_evaluate(cursor_over(rule->expression, rule->expression_size), &frame, cfa,
                                 value)) {
            return false;
        }
        break;
    default:
        return false;
    }
    bool is_saved = rule->kind == RULE_SAVED_AT_OFFSET || rule->kind == RULE_SAVED_AT_EXPRESSION;
    return !is_saved || read_stack(walk, *value, value);
}

static enum unwind_result step_by_rules(struct unwinder *walk, uintptr_t address) {
    struct frame_rules rules;
    struct registers caller = walk->at;
    bool is_signal_frame = false;
    if (!step_rules(address, &rules, &is_signal_frame) ||
        !apply_rule(walk, &rules.cfa, NULL, &caller.sp) ||
        !apply_rule(walk, &rules.return_address, &caller.sp, &caller.pc)) {
        return UNWIND_LOST;
    }
    if (rules.fp.kind != RULE_UNCHANGED && !apply_rule(walk, &rules.fp, &caller.sp, &caller.fp)) {
        caller.fp = 0;
    }
    // Only a frame that a signal stopped can be empty, and only a signal changes stacks.
    bool moves_up = caller.sp > walk->at.sp || (caller.sp == walk->at.sp && walk->context);
    if (is_signal_frame ? ++walk->signal_frames > MOST_SIGNAL_FRAMES : !moves_up) {
        return UNWIND_LOST;
    }
    enum unwind_result result = arrive(walk, caller);
    walk->pc_is_exact = is_signal_frame;
    return result;
}

static enum unwind_result step_by_frame_pointer(struct unwinder *walk, const struct step *step) {
    // On x86-64, a function that saves fp and does not count from it keeps its own data there.
    bool fp_is_data = FRAME_RECORD_GIVES_SP && step->kind == STEP_FROM_SP && step->fp_offset != 0;
    return fp_is_data ? UNWIND_LOST : step_by_record(walk);
}

static NEVER_INLINE enum unwind_result take_step(struct unwinder *walk, struct step step,
                                                 uintptr_t address) {
    if (step.kind == STEP_NOWHERE) {
        return UNWIND_OUTERMOST;
    }
    if (step.kind == STEP_OUT_OF_SIGNAL) {
        return step_out_of_signal(walk);
    }
    // The agent's own frames have no frame pointer.
    if (step.kind == STEP_BY_RECORD ||
        (walk->method == UNWIND_BY_FRAME_POINTER && step.frame != NO_CONSTANT)) {
        return step_by_frame_pointer(walk, &step);
    }
    return step.kind == STEP_BY_RULES ? step_by_rules(walk, address) : step_by_offsets(walk, &step);
}

static ALWAYS_INLINE bool was_checked(const struct unwinder *walk, uint64_t fingerprint) {
    bool checked = fingerprint == 0;
    for (int i = 0; i < UNWINDER_CHECKED_MODULES && !checked; i++) {
        checked = walk->checked[i] == fingerprint;
    }
    return checked;
}

// A library that has a frame on this stack stays for the whole walk, so one check is enough.
static NEVER_INLINE enum unwind_result step_slowly(struct unwinder *walk, uintptr_t address,
                                                   uint32_t *frame) {
    struct step step;
    if (!step_cache_find(address, &step) ||
        !(was_checked(walk, step.fingerprint) || loaded_still_holds(address, step.fingerprint))) {
        enum learned learned = step_learn(address, &step);
        if (learned != LEARNED) {
            *frame = NO_CONSTANT;
            return learned == LEARNED_NO_LIBRARY ? UNWIND_FOREIGN : UNWIND_LOST;
        }
    }
    if (!was_checked(walk, step.fingerprint)) {
        walk->checked[walk->next_checked++ % UNWINDER_CHECKED_MODULES] = step.fingerprint;
    }
    *frame = step.frame;
    return take_step(walk, step, address);
}

enum unwind_result unwind_step(struct unwinder *walk, uint32_t *frame) {
    // A call that never returns may be its function's last instruction.
    uintptr_t address = walk->at.pc - !walk->pc_is_exact;
    struct step step;
    if (likely(step_cache_find(address, &step) && step.kind <= STEP_FROM_FP &&
               walk->method == UNWIND_BY_EH_FRAME && was_checked(walk, step.fingerprint))) {
        *frame = step.frame;
        return step_by_offsets(walk, &step);
    }
    return step_slowly(walk, address, frame);
}

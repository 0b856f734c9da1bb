#include "stack/trail.h"

#include "elf/loaded.h"
#include "elf/machine.h"
#include "elf/step_cache.h"

bool trail_holds(const struct trail *trail, struct trail_start start) {
    if (!trail->is_whole || trail->start.sp != start.sp || trail->start.thread != start.thread ||
        trail->start.java_thread != start.java_thread ||
        trail->start.top_frame != start.top_frame) {
        return false;
    }
    uintptr_t difference = 0;
#pragma GCC unroll 8
    for (size_t i = 0, count = trail->word_count; i < count; i++) {
        difference |= trail_read(NULL, trail->words[i].address) ^ trail->words[i].value;
    }
    if (difference) {
        return false;
    }
    // These addresses are now known to be on the stack, so their libraries cannot go away.
    for (size_t i = 0; i < trail->library_count; i++) {
        if (!loaded_still_holds(trail->libraries[i].address, trail->libraries[i].fingerprint)) {
            return false;
        }
    }
    return true;
}

void trail_begin(struct trail *trail, struct trail_start start, const uintptr_t *fp) {
    trail->start = start;
    trail->is_whole = true;
    trail->word_count = trail->library_count = 0;
    trail->fp_source = (uintptr_t)fp;
}

void trail_note(struct trail *trail, uintptr_t address, uintptr_t value) {
    if (trail->word_count == TRAIL_WORDS) {
        trail->is_whole = false;
        return;
    }
    trail->words[trail->word_count].address = address;
    trail->words[trail->word_count++].value = value;
}

static void note_library(struct trail *trail, uintptr_t address, uint64_t fingerprint) {
    for (size_t i = 0; i < trail->library_count; i++) {
        if (trail->libraries[i].fingerprint == fingerprint) {
            return;
        }
    }
    if (trail->library_count == TRAIL_LIBRARIES) {
        trail->is_whole = false;
        return;
    }
    trail->libraries[trail->library_count].address = address;
    trail->libraries[trail->library_count++].fingerprint = fingerprint;
}

void trail_note_native_step(struct trail *trail, struct registers frame, struct registers caller,
                            enum unwind_result result) {
    struct step step;
    uintptr_t call = frame.pc - 1;
    if (!trail->is_whole || result == UNWIND_LOST || result == UNWIND_FOREIGN ||
        !step_cache_find(call, &step) ||
        (step.kind != STEP_FROM_SP && step.kind != STEP_FROM_FP && step.kind != STEP_NOWHERE)) {
        trail->is_whole = false;
        return;
    }
    if (step.fingerprint) {
        note_library(trail, call, step.fingerprint);
    }
    if (step.kind == STEP_NOWHERE) {
        return;
    }
    // Code without frame pointers keeps its data in that register, so it counts only where used.
    if (step.kind == STEP_FROM_FP && trail->fp_source) {
        trail_note(trail, trail->fp_source, frame.fp);
    }
    if (step.fp_offset) {
        trail->fp_source = caller.sp + step.fp_offset;
    }
    if (strip_return_address(trail_read(trail, caller.sp + step.return_offset)) != caller.pc) {
        trail->is_whole = false;
    }
}

#include "frames/read_log.h"

#include "elf/loaded.h"
#include "elf/machine.h"
#include "elf/step_cache.h"

bool read_log_holds(const struct read_log *read_log, struct read_log_start start) {
    if (!read_log->is_whole || read_log->start.sp != start.sp ||
        read_log->start.thread != start.thread ||
        read_log->start.java_thread != start.java_thread ||
        read_log->start.top_frame != start.top_frame) {
        return false;
    }
    uintptr_t difference = 0;
#pragma GCC unroll 8
    for (size_t i = 0, count = read_log->word_count; i < count; i++) {
        difference |= read_log_read(NULL, read_log->words[i].address) ^ read_log->words[i].value;
    }
    if (difference) {
        return false;
    }
    // These addresses are now known to be on the stack, so their libraries cannot go away.
    for (size_t i = 0; i < read_log->library_count; i++) {
        if (!loaded_still_holds(read_log->libraries[i].address,
                                read_log->libraries[i].fingerprint)) {
            return false;
        }
    }
    return true;
}

void read_log_begin(struct read_log *read_log, struct read_log_start start, const uintptr_t *fp) {
    read_log->start = start;
    read_log->is_whole = true;
    read_log->word_count = read_log->library_count = 0;
    read_log->fp_source = (uintptr_t)fp;
}

void read_log_note(struct read_log *read_log, uintptr_t address, uintptr_t value) {
    if (read_log->word_count == READ_LOG_WORDS) {
        read_log->is_whole = false;
        return;
    }
    read_log->words[read_log->word_count].address = address;
    read_log->words[read_log->word_count++].value = value;
}

static void note_library(struct read_log *read_log, uintptr_t address, uint64_t fingerprint) {
    for (size_t i = 0; i < read_log->library_count; i++) {
        if (read_log->libraries[i].fingerprint == fingerprint) {
            return;
        }
    }
    if (read_log->library_count == READ_LOG_LIBRARIES) {
        read_log->is_whole = false;
        return;
    }
    read_log->libraries[read_log->library_count].address = address;
    read_log->libraries[read_log->library_count++].fingerprint = fingerprint;
}

void read_log_note_native_step(struct read_log *read_log, struct registers frame,
                               struct registers caller, enum unwind_result result) {
    struct step step;
    uintptr_t call = frame.pc - 1;
    if (!read_log->is_whole || result == UNWIND_LOST || result == UNWIND_FOREIGN ||
        !step_cache_find(call, &step) ||
        (step.kind != STEP_FROM_SP && step.kind != STEP_FROM_FP && step.kind != STEP_NOWHERE)) {
        read_log->is_whole = false;
        return;
    }
    if (step.fingerprint) {
        note_library(read_log, call, step.fingerprint);
    }
    if (step.kind == STEP_NOWHERE) {
        return;
    }
    // Code without frame pointers keeps its data in that register, so it counts only where used.
    if (step.kind == STEP_FROM_FP && read_log->fp_source) {
        read_log_note(read_log, read_log->fp_source, frame.fp);
    }
    if (step.fp_offset) {
        read_log->fp_source = caller.sp + step.fp_offset;
    }
    if (strip_return_address(read_log_read(read_log, caller.sp + step.return_offset)) !=
        caller.pc) {
        read_log->is_whole = false;
    }
}

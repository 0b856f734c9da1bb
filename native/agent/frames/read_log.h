// All the words that one walk read, so that the next one can compare them instead of walking.
// One thread at a time, inside a hook.
//
// A walk is a function of where it starts and of what it reads: the stack, the thread's anchor, and
// the words that show cached frames to be current. When they are all the same, so is the stack.
// Each is on the thread's stack, in its JavaThread, or in memory that the JVM never gives up.
#pragma once

#include "base/compiler.h"
#include "constants/constants.h"
#include "elf/unwind.h"

enum {
    READ_LOG_WORDS = 120,
    READ_LOG_LIBRARIES = 4
};

struct read_log_start {
    uintptr_t sp, java_thread;
    constant_ref thread, top_frame;
};

struct read_log {
    struct read_log_start start;
    constant_ref stack;  // The last one that was found from here.
    bool stack_repeated; // It was also the one before, so a read log is worth keeping.
    bool is_whole;
    uint8_t word_count, library_count;
    uintptr_t fp_source; // While it is being written: where the native walk's fp was last read.
    struct {
        uintptr_t address;
        uint64_t fingerprint;
    } libraries[READ_LOG_LIBRARIES];
    struct {
        uintptr_t address, value;
    } words[READ_LOG_WORDS];
};

// Whether a walk from `start` would give `read_log->stack`.
bool read_log_holds(const struct read_log *read_log, struct read_log_start start);

// `fp` is where the walk's first frame pointer is kept.
void read_log_begin(struct read_log *read_log, struct read_log_start start, const uintptr_t *fp);

// For a walk that depends on something that cannot be noted. `read_log` may be NULL.
static inline void read_log_abandon(struct read_log *read_log) {
    if (read_log) {
        read_log->is_whole = false;
    }
}

void read_log_note(struct read_log *read_log, uintptr_t address, uintptr_t value);

// Reads a word once, since the JVM may change it at any time. Notes it unless `read_log` is NULL.
static ALWAYS_INLINE uintptr_t read_log_read(struct read_log *read_log, uintptr_t address) {
    typedef uintptr_t __attribute__((aligned(1), may_alias)) any_word;
    uintptr_t value = *(const volatile any_word *)address;
    if (unlikely(read_log)) {
        read_log_note(read_log, address, value);
    }
    return value;
}

// Notes what the unwinder read to get from `frame` to `caller`, by the rules of .eh_frame.
void read_log_note_native_step(struct read_log *read_log, struct registers frame,
                               struct registers caller, enum unwind_result result);

// What is known about each return address: its frame, and how to get to its caller.
// Any thread, within a walk. Readers take no lock and write nothing.
#pragma once

#include "base/compiler.h"
#include "constants/constants.h"

#include <stdatomic.h>

enum step_kind {
    STEP_FROM_SP = 1, // The CFA is sp + cfa_offset.
    STEP_FROM_FP,     // The CFA is fp + cfa_offset.
    STEP_BY_RULES,    // Too involved to keep: .eh_frame is read again each time.
    STEP_BY_RECORD,   // .eh_frame says nothing, which leaves the frame pointer.
    STEP_OUT_OF_SIGNAL,
    STEP_NOWHERE, // The thread's first frame.
};

struct step {
    uint64_t fingerprint; // Of its library; 0 for one that is never unloaded.
    constant_ref frame;   // NO_CONSTANT for a frame that is left out.
    int32_t cfa_offset;
    int16_t return_offset, fp_offset; // From the CFA. An fp_offset of 0: fp was left alone.
    uint8_t kind;
};

// A sequence lock: `last` holds a version beside the rest of the step, and is 0 during a write.
struct step_slot {
    _Atomic uint64_t address, fingerprint, frame_and_cfa, last;
};

enum {
    STEP_SETS = 8192,
    STEP_WAYS = 4
};

extern INTERNAL struct step_slot *_Atomic step_slots;

// No multiplication: each step of a walk waits for this.
static inline size_t step_cache_set(uintptr_t address) {
    return (size_t)((address ^ address >> 13) % STEP_SETS) * STEP_WAYS;
}

static ALWAYS_INLINE bool step_cache_find(uintptr_t address, struct step *step) {
    struct step_slot *slots = atomic_load_explicit(&step_slots, memory_order_acquire);
    if (unlikely(!slots)) {
        return false;
    }
    struct step_slot *slot = slots + step_cache_set(address);
    for (int way = 0; way < STEP_WAYS; way++, slot++) {
        uint64_t last = atomic_load_explicit(&slot->last, memory_order_acquire);
        if (atomic_load_explicit(&slot->address, memory_order_acquire) != address) {
            continue;
        }
        uint64_t frame_and_cfa = atomic_load_explicit(&slot->frame_and_cfa, memory_order_acquire);
        *step = (struct step){
            .fingerprint = atomic_load_explicit(&slot->fingerprint, memory_order_acquire),
            .frame = (constant_ref)frame_and_cfa,
            .cfa_offset = (int32_t)(frame_and_cfa >> 32),
            .return_offset = (int16_t)(last >> 8),
            .fp_offset = (int16_t)(last >> 24),
            .kind = (uint8_t)last,
        };
        return last != 0 && atomic_load_explicit(&slot->last, memory_order_relaxed) == last;
    }
    return false;
}

void step_cache_store(uintptr_t address, const struct step *step);
// Empties the cache and gives its memory back, while no walk runs.
void step_cache_release(void);

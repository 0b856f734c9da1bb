// The writing side of the step cache.
#include "elf/step_cache.h"

#include "base/hash.h"
#include "base/lock.h"
#include "base/memory.h"

struct step_slot *_Atomic step_slots;

static uint64_t version;

static struct step_slot *choose_slot(struct step_slot *set, uintptr_t address) {
    for (int way = 0; way < STEP_WAYS; way++) {
        uint64_t held = atomic_load_explicit(&set[way].address, memory_order_relaxed);
        if (held == address || held == 0) {
            return &set[way];
        }
    }
    return &set[hash_mix(0, version) % STEP_WAYS];
}

void step_cache_store(uintptr_t address, const struct step *step) {
    lock_acquire(LOCK_STEP_CACHE);
    if (!step_slots) {
        step_slots = memory_map(sizeof(struct step_slot) * STEP_SETS * STEP_WAYS);
    }
    if (step_slots) {
        struct step_slot *slot = choose_slot(step_slots + step_cache_set(address), address);
        slot->last = 0;
        slot->address = address;
        slot->fingerprint = step->fingerprint;
        slot->frame_and_cfa = (uint64_t)(uint32_t)step->cfa_offset << 32 | step->frame;
        slot->last = ++version << 40 | (uint64_t)(uint16_t)step->fp_offset << 24 |
                     (uint64_t)(uint16_t)step->return_offset << 8 | step->kind;
    }
    lock_release(LOCK_STEP_CACHE);
}

void step_cache_release(void) {
    memory_unmap(atomic_exchange(&step_slots, NULL));
}

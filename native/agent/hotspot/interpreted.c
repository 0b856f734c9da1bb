#include "hotspot/interpreted.h"

#include "base/memory.h"
#include "hotspot/check.h"
#include "hotspot/code_cache.h"
#include "hotspot/layout.h"
#include "hotspot/method.h"

enum {
    TABLE_SIZE = (INTERPRETED_WAYS * sizeof(struct interpreted_entry)) << INTERPRETED_SET_BITS,
    // Stored where the JVM gives no stamp, which is 0, so that the entry is checked at each use.
    ALWAYS_STALE = 1,
};

struct interpreted_entry *interpreted_cache;

bool interpreted_start(void) {
    interpreted_cache = memory_map(TABLE_SIZE);
    return interpreted_cache != NULL;
}

void interpreted_forget(void) {
    if (interpreted_cache) {
        memory_discard(interpreted_cache, TABLE_SIZE);
    }
}

void interpreted_stop(void) {
    memory_unmap(interpreted_cache);
    interpreted_cache = NULL;
}

static bool find_bci(const struct method *method, uintptr_t bcp, int32_t *bci) {
    bool is_jdk_8 = layout.code.heap != 0;
    // While JDK 8 moves a running loop to compiled code, it keeps that code in this slot.
    if (method_is_native(method) || (is_jdk_8 && code_range_holds(code_cache, bcp))) {
        *bci = NO_BYTECODE;
        return true;
    }
    // During a collection, JDK 8 keeps the index itself in the frame.
    uintptr_t index = is_jdk_8 && bcp < method->code_size ? bcp : bcp - method->code;
    *bci = (int32_t)index;
    return index < method->code_size;
}

// The entry that this position has, or else an empty one, or else each in turn.
static struct interpreted_entry *entry_for(uintptr_t method, uintptr_t bcp) {
    struct interpreted_entry *set = interpreted_set(method, bcp);
    for (int way = 0; way < INTERPRETED_WAYS; way++) {
        if (!set[way].method || (set[way].method == method && set[way].bcp == bcp)) {
            return &set[way];
        }
    }
    unsigned writes = (sequence_read(&set[0].lock) + sequence_read(&set[1].lock)) / 2;
    return &set[writes % INTERPRETED_WAYS];
}

bool interpreted_add(struct frames *frames, uintptr_t method, uintptr_t bcp, uint32_t stamp) {
    struct method described;
    int32_t bci = 0;
    bool is_frame = method_read(&described, method) && find_bci(&described, bcp, &bci);
    // A native method has no bytecode, so it proves nothing of the slot that points there.
    if (!(is_frame && bci == NO_BYTECODE) &&
        !vm_check_until_passed(CHECK_INTERPRETED_FRAME, is_frame)) {
        return false;
    }
    uint32_t hash = (uint32_t)method_frame_hash(&described, bci);
    struct interpreted_entry *known = entry_for(method, bcp);
    unsigned seen = sequence_read(&known->lock);
    constant_ref frame = known->frame;
    bool is_same = known->method == method && known->bcp == bcp && known->hash == hash &&
                   sequence_unchanged(&known->lock, seen);
    if (!is_same) {
        frame = method_frame(&described, bci, FRAME_INTERPRETED);
    }
    if (frame && (stamp || !is_same) && sequence_begin_write(&known->lock)) {
        known->frame = frame;
        known->method = method;
        known->bcp = bcp;
        known->stamp = stamp ? stamp : ALWAYS_STALE;
        known->hash = hash;
        sequence_end_write(&known->lock);
    }
    frames_add(frames, frame);
    return true;
}

// From an interpreter frame's method and bytecode pointer to its frame, through a cache that all
// threads share. Inside a hook, for a method that is on the calling thread's stack.
//
// The JVM frees methods and reuses their addresses, but never without a safepoint. So an entry is
// taken as it is until the next safepoint, and after one only if the method still reads the same.
#pragma once

#include "base/compiler.h"
#include "frames/frames.h"
#include "hotspot/sequence.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    INTERPRETED_SET_BITS = 13,
    INTERPRETED_WAYS = 2
};

struct interpreted_entry {
    sequence lock;
    constant_ref frame;
    uintptr_t method, bcp;
    uint32_t stamp; // Of the safepoint after which it was last checked.
    uint32_t hash;
};

extern INTERNAL struct interpreted_entry *interpreted_cache;

// These three run while no walk does.
bool interpreted_start(void);
void interpreted_forget(void);
void interpreted_stop(void);

static inline struct interpreted_entry *interpreted_set(uintptr_t method, uintptr_t bcp) {
    uint64_t hash = (bcp + (method << 7)) * UINT64_C(0x9e3779b97f4a7c15);
    return &interpreted_cache[(hash >> (64 - INTERPRETED_SET_BITS)) * INTERPRETED_WAYS];
}

// `stamp` is vm_safepoint_stamp. NO_CONSTANT when interpreted_add has to be asked.
static inline constant_ref interpreted_cached(uintptr_t method, uintptr_t bcp, uint32_t stamp) {
    struct interpreted_entry *known = interpreted_set(method, bcp);
    known += known->bcp != bcp || known->method != method;
    unsigned seen = sequence_read(&known->lock);
    constant_ref frame = known->frame;
    bool matches = known->bcp == bcp && known->method == method && known->stamp == stamp;
    return likely(matches && sequence_unchanged(&known->lock, seen)) ? frame : NO_CONSTANT;
}

// False, with nothing added, when these are no method and no place in it.
bool interpreted_add(struct frames *frames, uintptr_t method, uintptr_t bcp, uint32_t stamp);

// From a return address in the code cache to its frames, through a cache that all threads share.
// Inside a hook, for an address that is on the calling thread's stack.
//
// The JVM frees code and reuses its addresses. So an entry is used only while the block that it
// was decoded from is still in use, as long as it was, and holds the same compilation.
#pragma once

#include "base/compiler.h"
#include "hotspot/blob.h"
#include "hotspot/layout.h"
#include "hotspot/load.h"
#include "hotspot/sequence.h"

enum {
    COMPILED_SET_BITS = 13,
    COMPILED_WAYS = 2,
    COMPILED_FRAME_LIMIT = 20,
    COMPILED_FEW = 4
};

// What tells a blob from any other that later takes its place.
struct code_identity {
    uintptr_t blob, name;
    uint32_t serial;        // The compilation's number, or for a stub its frame size.
    uint16_t serial_offset; // Where the blob has that.
    uint16_t block_length;  // Its low bits.
};

struct compiled_entry {
    sequence lock;
    uint32_t count;
    uintptr_t pc;
    struct code_identity identity;
    struct code_position position;
    constant_ref frames[COMPILED_FRAME_LIMIT];
};

_Static_assert(sizeof(struct compiled_entry) == (size_t)2 * CACHE_LINE,
               "a few frames fit one line");
_Static_assert((int)COMPILED_FRAME_LIMIT <= (int)FRAMES_SLACK, "frames are copied unchecked");

extern INTERNAL struct compiled_entry *compiled_cache;

// These three run while no walk does.
bool compiled_start(void);
void compiled_forget(void);
void compiled_stop(void);

static inline struct compiled_entry *compiled_set(uintptr_t pc) {
    uint64_t hash = pc * UINT64_C(0x9e3779b97f4a7c15);
    return &compiled_cache[(hash >> (64 - COMPILED_SET_BITS)) * COMPILED_WAYS];
}

struct code_position compiled_decode(uintptr_t pc, struct frames *frames);
// Notes the words that code_identity_holds reads for `pc`, if the frame depends on nothing else.
void compiled_note(struct read_log *read_log, uintptr_t pc, enum code_kind kind);

static ALWAYS_INLINE bool code_identity_holds(struct code_identity identity) {
    uintptr_t block = identity.blob - layout.code.block_header_size;
    return load_u8(block + layout.code.block_used) &&
           load_u16(block + layout.code.block_length) == identity.block_length &&
           load_word(identity.blob + layout.blob.name) == identity.name &&
           load_u32(identity.blob + identity.serial_offset) == identity.serial;
}

// As blob_decode. `frames` has not overflowed, and `pc` is not 0.
static ALWAYS_INLINE struct code_position compiled_add(uintptr_t pc, struct frames *frames) {
    struct compiled_entry *entry = compiled_set(pc);
    if (entry->pc != pc) {
        entry++;
    }
    unsigned seen = sequence_read(&entry->lock);
    bool matches = entry->pc == pc;
    struct code_identity identity = entry->identity;
    struct code_position position = entry->position;
    size_t count = entry->count;
    constant_ref *out = frames->refs + frames->count;
    memcpy(out, entry->frames, COMPILED_FEW * sizeof *out);
    if (count > COMPILED_FEW) {
        memcpy(out, entry->frames, sizeof entry->frames);
    }
    if (likely(matches && sequence_unchanged(&entry->lock, seen) &&
               code_identity_holds(identity))) {
        frames->count += count;
        return position;
    }
    return compiled_decode(pc, frames);
}

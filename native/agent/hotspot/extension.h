// Compiled frames that are larger than their code says. Inside a hook, once vm_is_ready.
//
// A method that takes value objects may extend its frame on entry, to unpack them into fields. Such
// a method keeps the frame's real size in the frame. Where its return address would be, there is
// whatever an earlier call left.
#pragma once

#include "hotspot/frame.h"

enum extension {
    EXTENSION_NEVER,
    EXTENSION_POSSIBLE,
    EXTENSION_UNKNOWN
};

// Of a compiled method whose code starts at `code`, and whose frame is said to be `size` bytes.
enum extension extension_of(uintptr_t blob, uintptr_t code, uint32_t size);

// Where such a frame keeps its real size, in bytes from its stack pointer.
static inline uint32_t extension_slot(uint32_t size) {
    return size - (LINK_WORDS + 1) * WORD;
}

// The real size, from the word at extension_slot. 0 when that word cannot be a size.
uint32_t extension_real_size(uint32_t size, uintptr_t stored);

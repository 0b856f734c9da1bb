// A set of aligned addresses, filled once and then asked. One thread at a time, not in a hook.
#pragma once

#include "output/buffer.h"

struct address_set {
    uintptr_t *slots; // NULL without memory.
    size_t capacity;
};

// From a buffer of addresses. Unmap `slots` when done.
struct address_set address_set_of(const struct buffer *addresses);
bool address_set_has(struct address_set set, uintptr_t address);
void address_set_remove(struct address_set set, uintptr_t address);

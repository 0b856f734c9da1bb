#include "classes/address_set.h"

#include "base/hash.h"
#include "base/memory.h"

enum {
    REMOVED = 1
};

// Where it is, or else would go.
static uintptr_t *slot_of(struct address_set set, uintptr_t address) {
    size_t at = hash_mix(0, address) % set.capacity;
    while (set.slots[at] != 0 && set.slots[at] != address) {
        at = (at + 1) % set.capacity;
    }
    return &set.slots[at];
}

struct address_set address_set_of(const struct buffer *addresses) {
    size_t count = addresses->size / sizeof(uintptr_t);
    struct address_set set = {.capacity = 2 * count + 1};
    set.slots = addresses->overflowed ? NULL : memory_map(set.capacity * sizeof *set.slots);
    for (size_t i = 0; i < count && set.slots != NULL; i++) {
        uintptr_t address = ((const uintptr_t *)addresses->bytes)[i];
        *slot_of(set, address) = address;
    }
    return set;
}

bool address_set_has(struct address_set set, uintptr_t address) {
    return *slot_of(set, address) != 0;
}

void address_set_remove(struct address_set set, uintptr_t address) {
    uintptr_t *slot = slot_of(set, address);
    *slot = *slot != 0 ? REMOVED : 0;
}

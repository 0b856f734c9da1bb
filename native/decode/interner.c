#include "interner.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_SLOTS = 1 << 10
};

static uint64_t hash_of(const uint8_t *bytes, size_t size) {
    uint64_t hash = size;
    for (size_t at = 0; at < size;) {
        uint64_t word = 0;
        if (size - at >= sizeof word) {
            memcpy(&word, bytes + at, sizeof word);
            at += sizeof word;
        } else {
            for (; at < size; at++) {
                word = word << 8 | bytes[at];
            }
        }
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

static bool grow(struct jfr_interner *interner) {
    size_t count = interner->slot_count ? 2 * interner->slot_count : FIRST_SLOTS;
    uint64_t *slots = calloc(count, sizeof *slots);
    if (slots == NULL) {
        return false;
    }
    for (size_t old = 0; old < interner->slot_count; old++) {
        size_t index = interner->slots[old] >> 32;
        while (interner->slots[old] != 0 && slots[index & (count - 1)] != 0) {
            index++;
        }
        slots[index & (count - 1)] |= interner->slots[old];
    }
    free(interner->slots);
    interner->slots = slots;
    interner->slot_count = count;
    return true;
}

static bool is_same(const struct jfr_interner *interner, size_t number, const void *bytes,
                    size_t size) {
    const uint64_t *ends = interner->ends.items;
    uint64_t begin = number > 0 ? ends[number - 1] : 0;
    return ends[number] - begin == size &&
           (size == 0 || memcmp((char *)interner->bytes.items + begin, bytes, size) == 0);
}

int64_t jfr_intern(struct jfr_interner *interner, const void *bytes, size_t size) {
    size_t count = interner->ends.count;
    if (2 * count >= interner->slot_count && (count > INT32_MAX || !grow(interner))) {
        return -1;
    }
    uint64_t hash = hash_of(bytes, size);
    size_t mask = interner->slot_count - 1, index = hash & mask;
    for (; interner->slots[index] != 0; index = (index + 1) & mask) {
        uint32_t number = (uint32_t)interner->slots[index] - 1;
        if (interner->slots[index] >> 32 == hash && is_same(interner, number, bytes, size)) {
            return number;
        }
    }
    if (!jfr_list_reserve(&interner->bytes, 1, size) ||
        !list_add_64(&interner->ends, interner->bytes.count + size)) {
        return -1;
    }
    if (size > 0) {
        memcpy((char *)interner->bytes.items + interner->bytes.count, bytes, size);
    }
    interner->bytes.count += size;
    interner->slots[index] = hash << 32 | (count + 1);
    return (int64_t)count;
}

void jfr_interner_clear(struct jfr_interner *interner) {
    jfr_list_free(&interner->bytes);
    jfr_list_free(&interner->ends);
    free(interner->slots);
    *interner = (struct jfr_interner){0};
}

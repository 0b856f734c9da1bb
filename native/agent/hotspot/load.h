// Plain reads of the JVM's memory. The caller knows that the address is readable.
#pragma once

#include <stdint.h>
#include <string.h>

enum {
    WORD = sizeof(uintptr_t)
};

#define DEFINE_LOAD(name, type)                                                                    \
    static inline type name(uintptr_t address) {                                                   \
        type value;                                                                                \
        memcpy(&value, (const void *)address, sizeof value);                                       \
        return value;                                                                              \
    }

DEFINE_LOAD(load_u8, uint8_t)
DEFINE_LOAD(load_u16, uint16_t)
DEFINE_LOAD(load_u32, uint32_t)
DEFINE_LOAD(load_i32, int32_t)
DEFINE_LOAD(load_word, uintptr_t)

#undef DEFINE_LOAD

// The address of a word of a frame, counted from its frame pointer or stack pointer.
static inline uintptr_t slot(uintptr_t base, intptr_t index) {
    return base + (uintptr_t)index * WORD;
}

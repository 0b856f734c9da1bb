// Hexadecimal text without stdio. Pure: any thread, inside a hook.
#pragma once

#include <stdint.h>

enum {
    HEX_SIZE = 17
};

// Gives the place of the NUL that it ends with.
static inline char *put_hex(char *out, uint64_t value) {
    for (int shift = (63 - __builtin_clzll(value | 1)) & ~3; shift >= 0; shift -= 4) {
        *out++ = "0123456789abcdef"[value >> shift & 0xf];
    }
    *out = '\0';
    return out;
}

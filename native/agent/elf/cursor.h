// Bounded reads of DWARF's encodings. Pure: any thread, inside a hook.
//
// A read past the end gives 0 and marks the cursor as failed, so a parser checks once, at its end.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct cursor {
    const uint8_t *at, *end;
    bool failed;
};

static inline struct cursor cursor_over(const void *bytes, size_t size) {
    return (struct cursor){.at = bytes, .end = (const uint8_t *)bytes + size};
}

static inline size_t cursor_left(const struct cursor *in) {
    return (size_t)(in->end - in->at);
}

static inline void cursor_fail(struct cursor *in) {
    in->at = in->end;
    in->failed = true;
}

// The next `size` bytes, as a cursor of their own.
static inline struct cursor cursor_take(struct cursor *in, uint64_t size) {
    if (size > cursor_left(in)) {
        cursor_fail(in);
        return *in;
    }
    struct cursor part = {.at = in->at, .end = in->at + size, .failed = in->failed};
    in->at = part.end;
    return part;
}

// The rest of `in` from `address` on, which may point anywhere.
static inline struct cursor cursor_from(struct cursor in, uintptr_t address) {
    cursor_take(&in, address - (uintptr_t)in.at);
    return in;
}

static inline uint64_t cursor_unsigned(struct cursor *in, size_t size) {
    uint64_t value = 0;
    struct cursor bytes = cursor_take(in, size);
    if (!bytes.failed) {
        memcpy(&value, bytes.at, size);
    }
    return value;
}

static inline int64_t cursor_signed(struct cursor *in, size_t size) {
    uint64_t sign = (uint64_t)1 << (size * 8 - 1);
    return (int64_t)((cursor_unsigned(in, size) ^ sign) - sign);
}

static inline uint8_t cursor_byte(struct cursor *in) {
    return (uint8_t)cursor_unsigned(in, 1);
}

static inline uint64_t cursor_leb128(struct cursor *in, bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = cursor_byte(in);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80)) {
            bool negative = is_signed && (byte & 0x40) && shift + 7 < 64;
            return negative ? value | UINT64_MAX << (shift + 7) : value;
        }
    }
    cursor_fail(in);
    return 0;
}

static inline uint64_t cursor_uleb(struct cursor *in) {
    return cursor_leb128(in, false);
}

static inline int64_t cursor_sleb(struct cursor *in) {
    return (int64_t)cursor_leb128(in, true);
}

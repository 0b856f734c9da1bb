// Reads JFR's numbers from untrusted bytes, never past their end.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

enum {
    VARINT_MAX_BYTES = 9
};

// A failed read gives 0 and sets `failed`, so that a caller may check once after many reads.
struct cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
};

ALWAYS_INLINE size_t cursor_left(const struct cursor *cursor) {
    return (size_t)(cursor->end - cursor->at);
}

ALWAYS_INLINE uint64_t cursor_fail(struct cursor *cursor) {
    cursor->failed = true;
    cursor->at = cursor->end;
    return 0;
}

ALWAYS_INLINE uint64_t cursor_big_endian(struct cursor *cursor, size_t width) {
    if (!LIKELY(cursor_left(cursor) >= width)) {
        return cursor_fail(cursor);
    }
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++) {
        value = value << 8 | cursor->at[i];
    }
    cursor->at += width;
    return value;
}

// Joins the low seven bits of each of eight bytes.
ALWAYS_INLINE uint64_t join_septets(uint64_t word) {
    word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
    word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
    return (word & 0x000000000fffffff) | (word & 0x0fffffff00000000) >> 4;
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "cursor_varint loads whole words");

// Seven bits a byte, lowest first, but eight in the ninth.
ALWAYS_INLINE uint64_t cursor_varint(struct cursor *cursor) {
    uint64_t word = 0;
    if (LIKELY(cursor_left(cursor) >= sizeof word)) {
        memcpy(&word, cursor->at, sizeof word);
        uint64_t last_bytes = ~word & 0x8080808080808080;
        if (LIKELY(last_bytes)) {
            cursor->at += ((unsigned)__builtin_ctzll(last_bytes) / 8) + 1;
            return join_septets(word & (last_bytes ^ (last_bytes - 1)));
        }
    }
    uint64_t value = 0;
    for (unsigned shift = 0; cursor->at < cursor->end; shift += 7) {
        uint64_t byte = *cursor->at++;
        if (byte < 0x80 || shift == 7 * (VARINT_MAX_BYTES - 1)) {
            return value | byte << shift;
        }
        value |= (byte & 0x7f) << shift;
    }
    return cursor_fail(cursor);
}

// The same, faster where nearly every value is one byte long.
ALWAYS_INLINE uint64_t cursor_small_varint(struct cursor *cursor) {
    if (LIKELY(cursor->at < cursor->end && *cursor->at < 0x80)) {
        return *cursor->at++;
    }
    return cursor_varint(cursor);
}

// Several at a time, by counting the bytes that end one.
ALWAYS_INLINE void cursor_skip_varints(struct cursor *cursor, uint64_t count) {
    while (count > 0 && !cursor->failed) {
        uint64_t word = UINT64_MAX;
        if (LIKELY(cursor_left(cursor) >= sizeof word)) {
            memcpy(&word, cursor->at, sizeof word);
        }
        uint64_t last_bytes = ~word & 0x8080808080808080;
        if (!LIKELY(last_bytes)) {
            cursor_varint(cursor);
            count--;
            continue;
        }
        // Each byte gets the number of those that have ended up to it.
        uint64_t ended = (last_bytes >> 7) * 0x0101010101010101;
        if (ended >> 56 < count) {
            cursor->at += 8 - (unsigned)__builtin_clzll(last_bytes) / 8;
            count -= ended >> 56;
        } else {
            uint64_t enough = (ended + (0x80 - count) * 0x0101010101010101) & 0x8080808080808080;
            cursor->at += (unsigned)__builtin_ctzll(enough) / 8 + 1;
            return;
        }
    }
}

// A count of things that take at least a byte each.
ALWAYS_INLINE uint64_t cursor_length(struct cursor *cursor) {
    uint64_t length = cursor_varint(cursor);
    return length <= cursor_left(cursor) ? length : cursor_fail(cursor);
}

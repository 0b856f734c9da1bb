// HotSpot's compressed numbers, as in scopes, line tables and field tables. Pure functions.
#pragma once

#include "hotspot/layout.h"
#include "hotspot/load.h"

#include <stdbool.h>

// The bytes in [at, end) are readable. Past the end it gives zeros and sets `overran`.
struct stream {
    uintptr_t at, end;
    bool overran;
};

static inline uint8_t stream_byte(struct stream *stream) {
    if (stream->at >= stream->end) {
        stream->overran = true;
        return 0;
    }
    return load_u8(stream->at++);
}

// UNSIGNED5: each byte weighs 64 times the one before, and a byte under 192 is the last. From
// JDK 20 every byte is one more than its value.
static inline uint32_t stream_unsigned(struct stream *stream) {
    uint32_t sum = 0;
    for (unsigned shift = 0; shift <= 24; shift += 6) {
        uint32_t byte = stream_byte(stream);
        sum += (byte - layout.numbers_avoid_zero) << shift;
        if (byte < 192) {
            break;
        }
    }
    return sum;
}

// The sign is in the lowest bit.
static inline int32_t stream_signed(struct stream *stream) {
    uint32_t number = stream_unsigned(stream);
    return (int32_t)((number >> 1) ^ (0U - (number & 1)));
}

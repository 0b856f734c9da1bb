// A class file's numbers, which are big-endian. A read past the end gives 0 and sets `failed`.
#pragma once

#include "output/buffer.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct reader {
    const uint8_t *at, *end;
    bool failed;
};

static inline size_t reader_left(const struct reader *in) {
    return (size_t)(in->end - in->at);
}

// The next `size` bytes, as a reader of their own.
static inline struct reader read_part(struct reader *in, size_t size) {
    in->failed |= size > reader_left(in);
    struct reader part = {in->at, in->failed ? in->at : in->at + size, in->failed};
    in->at = part.end;
    return part;
}

static inline uint32_t read_number(struct reader *in, size_t size) {
    uint32_t number = 0;
    for (struct reader part = read_part(in, size); part.at < part.end; part.at++) {
        number = number << 8 | *part.at;
    }
    return number;
}

static inline void write_number(struct buffer *out, size_t size, size_t number) {
    while (size-- > 0) {
        buffer_byte(out, (uint8_t)(number >> 8 * size));
    }
}

static inline void write_rest(struct buffer *out, struct reader in) {
    buffer_bytes(out, in.at, reader_left(&in));
}

static inline uint32_t copy_number(struct buffer *out, struct reader *in, size_t size) {
    uint32_t number = read_number(in, size);
    write_number(out, size, number);
    return number;
}

// Fills in a number for which room was left at `mark`.
static inline void write_number_at(struct buffer *out, size_t mark, size_t size, size_t number) {
    for (size_t i = 0; i < size && !out->overflowed; i++) {
        out->bytes[mark + i] = (uint8_t)(number >> 8 * (size - 1 - i));
    }
}

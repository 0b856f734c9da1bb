// A growing run of bytes in JFR's encodings. One thread at a time; a zeroed buffer is empty.
// When it cannot grow it takes no more bytes and sets `overflowed`, so callers check once.
#pragma once

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    VARINT_MAX_SIZE = 9
};

struct buffer {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
    bool overflowed;
};

bool buffer_grow(struct buffer *out, size_t extra);
void buffer_free(struct buffer *out);

static inline bool buffer_reserve(struct buffer *out, size_t extra) {
    return likely(out->capacity - out->size >= extra) || buffer_grow(out, extra);
}

// Seven bits a byte, but eight in the ninth. Gives the end of what it wrote.
static inline uint8_t *put_varint(uint8_t *at, uint64_t value) {
    for (int i = 1; i < VARINT_MAX_SIZE && value >= 0x80; i++) {
        *at++ = (uint8_t)(value | 0x80);
        value >>= 7;
    }
    *at++ = (uint8_t)value;
    return at;
}

static inline uint8_t *put_float(uint8_t *at, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = __builtin_bswap32(bits);
    memcpy(at, &bits, sizeof bits);
    return at + sizeof bits;
}

static inline uint8_t *put_byte(uint8_t *at, uint8_t value) {
    *at = value;
    return at + 1;
}

static inline void buffer_varint(struct buffer *out, uint64_t value) {
    if (buffer_reserve(out, VARINT_MAX_SIZE)) {
        out->size = (size_t)(put_varint(out->bytes + out->size, value) - out->bytes);
    }
}

static inline void buffer_byte(struct buffer *out, uint8_t value) {
    if (buffer_reserve(out, 1)) {
        out->bytes[out->size++] = value;
    }
}

void buffer_bytes(struct buffer *out, const void *bytes, size_t size);
// NULL gives JFR's null string. What is written is always valid UTF-8.
void buffer_string(struct buffer *out, const char *text);
void buffer_text(struct buffer *out, const char *text, size_t length);

// Gives the mark for buffer_end_event, which fills in the event's size.
static inline size_t buffer_begin_event(struct buffer *out, uint64_t type) {
    size_t mark = out->size;
    buffer_byte(out, 0);
    buffer_varint(out, type);
    return mark;
}

void buffer_end_event(struct buffer *out, size_t mark);

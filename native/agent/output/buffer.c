#include "output/buffer.h"

#include "base/memory.h"
#include "base/utf8.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 1 << 16,
    MAX_CAPACITY = 1 << 27
};
enum {
    STRING_NULL = 0,
    STRING_UTF8 = 3
};

bool buffer_grow(struct buffer *out, size_t extra) {
    size_t capacity = FIRST_CAPACITY;
    while (capacity < out->size + extra) {
        capacity *= 2;
    }
    uint8_t *bytes = out->overflowed || capacity > MAX_CAPACITY ? NULL : memory_map(capacity);
    if (bytes == NULL) {
        out->overflowed = true;
        return false;
    }
    if (out->size > 0) {
        memcpy(bytes, out->bytes, out->size);
    }
    memory_unmap(out->bytes);
    out->bytes = bytes;
    out->capacity = capacity;
    return true;
}

void buffer_free(struct buffer *out) {
    memory_unmap(out->bytes);
    *out = (struct buffer){0};
}

void buffer_bytes(struct buffer *out, const void *bytes, size_t size) {
    if (size > 0 && buffer_reserve(out, size)) {
        memcpy(out->bytes + out->size, bytes, size);
        out->size += size;
    }
}

void buffer_string(struct buffer *out, const char *text) {
    if (text == NULL) {
        buffer_byte(out, STRING_NULL);
    } else {
        buffer_text(out, text, strlen(text));
    }
}

void buffer_text(struct buffer *out, const char *text, size_t length) {
    const char *end = text + length;
    uint8_t encoded[UTF8_MAX_SIZE];
    size_t size = 0;
    for (const char *at = text; at < end;) {
        size += utf8_encode(utf8_next(&at, end), encoded);
    }
    buffer_byte(out, STRING_UTF8); // Also when empty: async-profiler reads no other symbol.
    buffer_varint(out, size);
    for (const char *at = text; at < end;) {
        buffer_bytes(out, encoded, utf8_encode(utf8_next(&at, end), encoded));
    }
}

void buffer_end_event(struct buffer *out, size_t mark) {
    if (out->overflowed) {
        return;
    }
    // The size counts itself, and one byte was set aside for it.
    size_t body = out->size - mark - 1;
    size_t width = 1;
    while ((body + width) >> (7 * width) != 0) {
        width++;
    }
    if (width > 1) {
        if (!buffer_reserve(out, width - 1)) {
            return;
        }
        memmove(out->bytes + mark + width, out->bytes + mark + 1, body);
        out->size += width - 1;
    }
    put_varint(out->bytes + mark, body + width);
}

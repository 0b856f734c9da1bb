// Reads the big-endian numbers of one stretch of a heap dump, through a window of fixed size.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

// cffi: begin
struct jfr_input {
    int fd;
    // Offsets in the file. A read past `end` gives 0 and sets `failed`.
    uint64_t at;
    uint64_t end;
    bool failed;
    uint8_t *window;
    size_t window_size;
    uint64_t window_start;
    uint64_t window_end;
};
// cffi: end

static inline void input_skip(struct jfr_input *input, uint64_t size) {
    input->failed |= size > input->end - input->at;
    input->at = input->failed ? input->end : input->at + size;
}

// NULL on failure. The bytes last until the next call.
static inline const uint8_t *input_take(struct jfr_input *input, size_t size) {
    uint64_t start = input->at;
    input_skip(input, size);
    if (!input->failed && (start < input->window_start || input->at > input->window_end)) {
        ssize_t count = pread(input->fd, input->window, input->window_size, (off_t)start);
        input->window_start = start;
        input->window_end = start + (uint64_t)(count > 0 ? count : 0);
        input->failed = input->at > input->window_end;
    }
    return input->failed ? NULL : input->window + (start - input->window_start);
}

static inline uint64_t big_endian(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return __builtin_bswap64(value) >> (64 - 8 * size);
}

static inline uint64_t input_number(struct jfr_input *input, size_t size) {
    const uint8_t *bytes = input_take(input, size);
    return bytes != NULL ? big_endian(bytes, size) : 0;
}

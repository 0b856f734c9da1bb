// Turns text of unknown quality into valid UTF-8. Pure functions.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    UTF8_MAX_SIZE = 4
};

// Takes one character from UTF-8 or the JVM's modified UTF-8. Any other byte gives U+FFFD.
uint32_t utf8_next(const char **at, const char *end);
size_t utf8_encode(uint32_t character, uint8_t out[UTF8_MAX_SIZE]);

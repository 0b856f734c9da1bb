// Copies a String from the Java heap, under the conditions of hotspot/heap.h.
#pragma once

#include "base/utf8.h"
#include "hotspot/heap.h"

enum {
    STRING_CHARACTERS = 256,
    BYTES_PER_CHARACTER = 3
};

// In the JVM's modified UTF-8, where each half of a surrogate pair stands alone.
struct java_string {
    uint8_t bytes[STRING_CHARACTERS * BYTES_PER_CHARACTER + UTF8_MAX_SIZE];
    size_t length;
};

// What is kept of a longer one.
enum string_part {
    STRING_START,
    STRING_END
};

bool java_string_read(struct java_string *string, struct heap_visit *visit, uintptr_t object,
                      enum string_part kept);

// The pools that the option `pools` knows.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// A class whose objects each hold `size` bytes at some `offset` in a `chunk`. A method that stores
// the offset takes bytes, one that stores only the size resizes in place, and `release` gives the
// bytes back. Any version that keeps to that is understood, whatever else it renames.
struct known_pool {
    const char *buffer_class; // The end of its name, so that shaded copies match.
    const char *chunk;        // A field, which `release` must clear. NULL: the object itself.
    const char *offsets[2];   // The names that versions have for that field.
    const char *size;
    const char *release;
    const char *chunk_size; // A field of the chunk.
    const char *is_native;  // A method. NULL: always. Otherwise the bytes may be on the Java heap.
};

// These take a class's internal name, or its signature without the last letter.
const struct known_pool *known_pool_of(const char *name, size_t length);
bool known_is_pipeline(const char *name, size_t length);

bool name_ends_with(const char *name, size_t length, const char *end);

// Guarded access to what the JVM keeps about classes and code outside the Java heap.
// Any thread, inside a hook, once vm_is_ready.
//
// What a frame on the calling thread's stack refers to cannot be freed. These checks are for the
// JVM that lays it out in some way that was not foreseen.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Costs a system call for each page that has not been seen since the last collection.
bool metadata_readable(uintptr_t address, size_t size);
// The pointer at `address`, or 0 when it cannot be read.
uintptr_t metadata_pointer(uintptr_t address);

struct text {
    const char *bytes; // NULL when it could not be read.
    size_t length;
};

struct text symbol_text(uintptr_t symbol);
struct text pool_text(uintptr_t pool, uint32_t index);
struct text klass_name(uintptr_t klass);

bool text_equals(struct text text, const char *other);

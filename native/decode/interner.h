// Numbers distinct strings of bytes, from 0 on. A zeroed interner is empty.
#pragma once

#include "list.h"

// cffi: begin
struct jfr_interner {
    struct jfr_list bytes; // All the strings, in the order of their numbers.
    struct jfr_list ends;  // uint64_t: where each ends.
    uint64_t *slots;       // The high half of a hash, and one more than the number; or 0.
    size_t slot_count;
};

// The string's number, or -1 without memory.
int64_t jfr_intern(struct jfr_interner *interner, const void *bytes, size_t size);
void jfr_interner_clear(struct jfr_interner *interner);
// cffi: end

// Finds the words that a program can read without going through any block: globals, stacks,
// registers, thread-local storage, and what it has mapped for itself.
//
// They are all writable memory, less the allocator's, the agent's and the dead parts of stacks.
#pragma once

#include "elf/layout.h"
#include "freeze/freeze.h"
#include "libc/arenas.h"
#include "reachability/own_stack.h"
#include "reachability/words.h"

// Without `are_frozen` nothing is known of the other threads, and their stacks count whole.
struct other_threads {
    const struct frozen_thread *all;
    size_t count;
    bool are_frozen;
};

struct roots {
    struct marker *marker;
    struct words words;
    const struct own_stack *own_stack;
    uintptr_t program_end;
    struct layout libc;
    bool allocator_is_glibc;
    struct arenas arenas;

    // What the scan could not make out, and so took for roots.
    bool has_unknown_heaps, has_unknown_stacks;
};

// Before the threads are frozen, and after all other memory for the scan has been mapped.
bool roots_open(struct roots *roots, struct marker *marker, const struct own_stack *own_stack);
void roots_close(struct roots *roots);

// Gives every root to the marker.
void roots_scan(struct roots *roots, struct other_threads others);
// Gives it those in one range.
void roots_scan_span(struct roots *roots, struct span span);

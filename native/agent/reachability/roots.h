// Finds the words that a program can read without going through any block: globals, stacks,
// registers, thread-local storage, and what it has mapped for itself.
//
// They are all writable memory, less the allocator's, the agent's and the dead parts of stacks.
#pragma once

#include "freeze/freeze.h"
#include "reachability/marker.h"
#include "reachability/own_stack.h"

struct range {
    uintptr_t start, end;
};

struct roots {
    struct marker *marker;
    const struct own_stack *own_stack;
    uintptr_t own_descriptor, program_end;
    struct range libc;
    bool allocator_is_glibc;
    struct range *left_out;
    size_t left_out_count;
    uintptr_t *copy;
};

// Before the threads are frozen, and after all other memory for the scan has been mapped.
bool roots_open(struct roots *roots, struct marker *marker, const struct own_stack *own_stack);
void roots_close(struct roots *roots);

// Gives every root to the marker. Without `are_frozen` nothing is known of the other threads,
// and their stacks count whole.
void roots_scan(struct roots *roots, const struct frozen_thread *others, size_t count,
                bool are_frozen);

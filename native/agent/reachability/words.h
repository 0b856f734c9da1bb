// Reads the memory that lies outside the blocks and outside a list of ranges that are left out.
// Safe while other threads are frozen, except as marked.
#pragma once

#include "base/span.h"
#include "reachability/marker.h"

struct words {
    const struct marker *marker;
    struct span *left_out; // By rising start.
    size_t left_out_count;
    uintptr_t *copies;
    size_t depth;
};

// `copy` holds the `count` words from `address` on.
typedef void words_visitor(const uintptr_t *copy, size_t count, uintptr_t address, void *context);

// These two map and unmap, so not while threads are frozen.
bool words_open(struct words *words, const struct marker *marker);
void words_close(struct words *words);

// Does nothing when the list is full, which errs towards calling blocks reachable.
void words_leave_out(struct words *words, struct span span);
// The first address from this one on that is not left out.
uintptr_t words_next(const struct words *words, uintptr_t address);
// Passes over the pages that were never touched, or cannot be read. A visitor may leave ranges
// out, and may visit a range with one that does not.
void words_visit(struct words *words, struct span span, words_visitor *visit, void *context);

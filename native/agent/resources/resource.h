// A kind of resource: something that is taken somewhere, and perhaps given back. A kind declares
// how its three events are written. It then gets stacks, weights, thinning and rotation, and a
// table in which its keys never meet another kind's. jfr/replay/kinds.py is the reader's side.
#pragma once

#include "constants/constants.h"
#include "functions/functions.h"
#include "output/buffer.h"

// One sample, as an event needs it.
struct resource_event {
    int64_t time;
    uint64_t thread, stack; // Keys in the file's pools.
    int64_t key, size;
    float weight;
    int64_t estimated_size, taken_at, inherited_size;
};

struct taking {
    enum function function; // The top frame.
    float weight;           // The inverse of its chance to be sampled.
    uint8_t allocator;      // Whose function it is: an index of `bundled_allocators`.
    uintptr_t key;          // What it is given back by, such as an address.
    size_t size;            // Above 0.
    size_t inherited;       // How much of that it had before the recording.
};

struct resource {
    // On the writer thread. What is carried is still held when a new file begins.
    void (*write_taken)(struct buffer *out, const struct resource_event *event);
    void (*write_given_back)(struct buffer *out, const struct resource_event *event);
    void (*write_carried)(struct buffer *out, const struct resource_event *event);
    // May be NULL. Inside a hook, with a workspace, just before the stack is walked.
    bool (*admits)(const struct taking *taking);
    // May be NULL. There too: makes the stack of a sample from the one that was walked.
    constant_ref (*stack_of)(const struct taking *taking, constant_ref walked);
    // Only these make up the peak, the sites' history and the status's live bytes.
    bool is_malloc;
    uint8_t number; // Set by resource_declare.
};

// From the `start` of the kind's part.
void resource_declare(struct resource *kind);

// Inside a hook, after the real call. Both keep errno.
void resource_take(const struct resource *kind, const struct taking *taking);
// Before the real call, since another thread may get the key at once.
void resource_give_back(const struct resource *kind, uintptr_t key);

// The rest is for the writer, and for the status.
void resources_start(bool waits_for_room);
const struct resource *resource_numbered(unsigned number);
// Samples that there was no room for, and the bytes that they stood for.
uint64_t resources_declined_samples(void);
uint64_t resources_declined_bytes(void);

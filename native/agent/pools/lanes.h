// Decides which buffers are sampled. Java code counts bytes off a lane that its thread's id picks,
// and calls the agent when a mark is reached. Threads that share a lane may lose an update, which
// does no harm: gaps have no memory.
#pragma once

#include "base/compiler.h"
#include "options/options.h"

#include <stdatomic.h>

enum {
    LANE_COUNT = 256
};

// JfrRecorderPools1.java knows the size, and where the first two members lie.
struct lane {
    _Alignas(CACHE_LINE) _Atomic int64_t countdown;
    _Atomic int32_t handovers; // How many more messages are looked into. See handlers.h.
    _Atomic uint64_t interval; // That the countdown was drawn with.
    _Atomic uint64_t random;
    _Atomic uint64_t followed; // The key of the last buffer that set `handovers`.
};

// Never freed, since compiled code may use them long after a recording.
extern INTERNAL struct lane lanes[LANE_COUNT];

void lanes_open(const struct options *options);
void lanes_close(void);
// For the writer, at each flush.
void lanes_review(void);

// Draws the next mark. Gives the weight of the buffer that held this one, or 0 after lanes_close.
float lane_expire(struct lane *lane, uint64_t size);

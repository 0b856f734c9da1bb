// The frames of one stack while it is being walked, innermost first. One thread, inside a hook.
#pragma once

#include "constants/constants.h"
#include "frames/read_log.h"

// There is room for this many frames beyond `limit`, so that a few can be copied in unchecked.
enum {
    FRAMES_SLACK = 32
};

// A walk goes on until `count` exceeds `limit`, which shows that the stack is deeper than that.
struct frames {
    constant_ref *refs;
    size_t count, limit;
    struct read_log *read_log; // NULL unless the walk keeps one.
    bool incomplete;           // One could not be named, since the table of constants is full.
};

static inline bool frames_overflowed(const struct frames *frames) {
    return frames->count > frames->limit;
}

static inline void frames_add(struct frames *frames, constant_ref frame) {
    if (!frames_overflowed(frames)) {
        frames->refs[frames->count++] = frame;
        frames->incomplete |= frame == NO_CONSTANT;
    }
}

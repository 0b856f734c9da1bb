// How a part of the agent adds its events to the file. control/parts.c lists the parts.
// None of these runs inside a hook, and what they allocate with malloc is not recorded.
#pragma once

#include "constants/constants.h"
#include "options/options.h"
#include "output/buffer.h"

// Any member may be NULL.
struct part {
    // Before any hook records. `options` lasts until `stop`.
    void (*start)(const struct options *options);
    // For slow work, which must not hold up a flush: on the control thread about ten times a
    // second, and once more (`last`), on the writer thread, before the final flush.
    void (*poll)(bool last);

    // On the writer thread, in this order. `carry_over` opens each rotated file, and states what
    // held at the end of the file before it.
    void (*begin_chunk)(struct buffer *out);
    void (*carry_over)(struct buffer *out);
    void (*flush)(struct buffer *out, bool last);

    // After the final flush, when no hook records any more. Gives all memory back.
    void (*stop)(void);
    // In the child of a fork, before `stop`: other threads are gone, and may have held locks.
    void (*after_fork)(void);
};

// The key by which an event refers to a constant. The flush then writes the constant, if this
// chunk lacks it. 0 for NO_CONSTANT. Writer thread only.
uint64_t pool_key(constant_ref constant);
// Lets the writer move what `out` holds to the file. Call it between events in a long run of them.
void writer_spill(struct buffer *out);
// Asks for a flush now. Any thread, also inside a hook.
void writer_wake(void);

// A part of the agent: the steps that it takes in a recording's life. control/parts.c lists the
// parts in order. No step runs inside a hook, and what one allocates with malloc is not recorded.
#pragma once

#include "base/failure.h"

#include <stddef.h>

struct buffer;
struct options;

// Any member may be NULL.
struct part {
    // Before any hook records. `options` lasts until `stop`. False refuses the whole recording.
    bool (*start)(const struct options *options, struct failure *failure);
    // Once every part has started, and again before the final flush. The second may come twice.
    void (*begin_sampling)(void);
    void (*end_sampling)(void);

    // For slow work, which must not hold up a flush: on the control thread, and once more
    // (`last`), on the writer thread, before the final flush.
    void (*poll)(bool last);
    // Polls come ten times a second while any part says so, and otherwise once a second.
    bool (*is_restless)(void);

    // On the writer thread, in this order. `carry_over` opens each file but the first, and states
    // what held at the end of the file before it.
    void (*begin_chunk)(struct buffer *out);
    void (*carry_over)(struct buffer *out);
    void (*flush)(struct buffer *out, bool last);

    // Before and after unused constants are swept away, while no hook records.
    void (*mark_constants)(void);
    void (*forget_constants)(void);

    // In reverse order, and also after a `start` that failed. Gives all memory back.
    void (*stop)(void);
    // In the child of a fork, whether started or not: other threads are gone, and may have held
    // the part's bare locks.
    void (*after_fork)(void);
};

// Each takes that step for every part.
bool parts_start(const struct part *const *parts, size_t count, const struct options *options,
                 struct failure *failure);
void parts_begin_sampling(void);
void parts_end_sampling(void);
void parts_poll(bool last);
bool parts_are_restless(void);
void parts_begin_chunk(struct buffer *out);
void parts_carry_over(struct buffer *out);
void parts_flush(struct buffer *out, bool last);
void parts_mark_constants(void);
void parts_forget_constants(void);
void parts_stop(void);
void parts_after_fork(void);

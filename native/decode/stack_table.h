// Numbers the distinct stacks of a recording, so that Python meets each frame only once a chunk.
// A zeroed table is empty. One thread at a time uses it.
#pragma once

#include "decode.h"
#include "interner.h"

// cffi: begin
// Frames that people take for the same, such as two calls from one function, share a `kin`.
struct jfr_frame_name {
    uint32_t number, kin;
};

enum {
    JFR_STACK_NO_MEMORY = -1,
    JFR_STACK_NEEDS_NAMES = -2, // Name the rest of `stored_frames`, and call again.
};

struct jfr_stack_table {
    struct jfr_interner stacks; // Each is the kins of its frames.
    struct jfr_list frames;     // uint32_t: beside those, the numbers with which it first came.

    // Of one chunk. The caller sets the first four.
    const struct jfr_schema *schema;
    uint32_t stack_type, frames_field, truncated_field;
    struct jfr_interner stored_frames;
    struct jfr_list names; // struct jfr_frame_name, for each of `stored_frames`.

    struct jfr_list numbers, kins; // uint32_t, of the stack at hand.
};

// Twice the number of a stack that is stored as these sound bytes, plus 1 if it is truncated.
int64_t jfr_stack_read(struct jfr_stack_table *table, const uint8_t *bytes, size_t size);
// The number of the stack with these frames.
int64_t jfr_stack_add(struct jfr_stack_table *table, const uint32_t *numbers, const uint32_t *kins,
                      size_t count);
bool jfr_stack_add_names(struct jfr_stack_table *table, const struct jfr_frame_name *names,
                         size_t count);
void jfr_stack_forget(struct jfr_stack_table *table);
void jfr_stack_leave_chunk(struct jfr_stack_table *table);
void jfr_stack_table_clear(struct jfr_stack_table *table);
// cffi: end

// Where a method's instructions have moved to, and the tables that have to follow them.
#pragma once

#include "bytecode/class_file.h"

struct moves {
    uint16_t *to; // By old position, up to and including the code's end.
    size_t old_size;
    bool failed;
};

static inline size_t moved(struct moves *moves, size_t position) {
    moves->failed |= position > moves->old_size;
    return moves->failed ? 0 : moves->to[position];
}

// Writes what follows the bytecode in a Code attribute: exception handlers, and attributes.
void write_moved_tables(struct buffer *out, const struct class_file *file,
                        const struct class_method *method, struct reader in, struct moves *moves);

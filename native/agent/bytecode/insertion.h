// Inserts code into an instance method, and moves all that refers to its positions.
#pragma once

#include "bytecode/class_file.h"
#include "bytecode/instructions.h"

enum {
    SNIPPET_SIZE = 24,
    SNIPPET_STACK = 8
};

// Code without branches that leaves the stack as it found it. It may use `this`, and at the entry
// the other arguments too.
struct snippet {
    uint8_t code[SNIPPET_SIZE];
    size_t size;
};

void snippet_add(struct snippet *snippet, enum opcode opcode);
void snippet_add_with(struct snippet *snippet, enum opcode opcode, uint16_t constant);

// Either may be NULL. A jump to the instruction arrives at `before`.
struct around {
    const struct snippet *before, *after;
};

struct insertions {
    const struct snippet *at_entry;                                         // May be NULL.
    struct around (*around)(struct instruction instruction, void *context); // May be NULL.
    void *context;
};

// Writes the content of the new Code attribute. False where the result might not verify.
bool insert_into(struct buffer *out, const struct class_file *file,
                 const struct class_method *method, const struct insertions *insertions);

// Evaluates the DWARF expressions of call frame programs. Pure: any thread, inside a hook.
#pragma once

#include "elf/cursor.h"

// The frame that an expression speaks of. Each function says whether it could answer.
struct expression_frame {
    bool (*read_register)(void *context, uint64_t number, uintptr_t *value);
    bool (*read_word)(void *context, uintptr_t address, uintptr_t *value);
    void *context;
};

// `first`, unless null, is on the stack at the start.
bool expression_evaluate(struct cursor code, const struct expression_frame *frame,
                         const uintptr_t *first, uintptr_t *result);

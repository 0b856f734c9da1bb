// Runs a call frame program, to learn where a frame keeps its caller's registers.
// Pure: any thread, inside a hook.
#pragma once

#include "elf/eh_frame.h"

enum rule_kind {
    RULE_UNCHANGED,
    RULE_UNDEFINED,
    RULE_SAVED_AT_OFFSET, // in memory, at CFA + offset
    RULE_IS_OFFSET,       // CFA + offset
    RULE_IS_REGISTER,     // that register + offset
    RULE_SAVED_AT_EXPRESSION,
    RULE_IS_EXPRESSION,
};

struct rule {
    const uint8_t *expression;
    int32_t offset;
    uint16_t expression_size;
    uint8_t kind, register_number;
};

// Only what a walk needs. The canonical frame address (CFA) is the caller's stack pointer.
struct frame_rules {
    struct rule cfa, fp, return_address;
    int32_t lowest_saved, highest_saved; // Where any register is saved, from the CFA; 0 for none.
};

bool frame_rules_at(const struct frame_description *description, uintptr_t pc,
                    struct frame_rules *rules);

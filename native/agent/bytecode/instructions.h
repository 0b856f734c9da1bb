// Steps through a method's bytecode.
#pragma once

#include "bytecode/reader.h"

enum opcode {
    OP_NOP = 0x00,
    OP_ALOAD_0 = 0x2a,
    OP_ALOAD_1 = 0x2b,
    OP_ALOAD_2 = 0x2c,
    OP_ISTORE = 0x36,
    OP_ASTORE = 0x3a,
    OP_ISTORE_0 = 0x3b,
    OP_ASTORE_3 = 0x4e,
    OP_IINC = 0x84,
    OP_I2L = 0x85,
    OP_L2I = 0x88,
    OP_IFEQ = 0x99,
    OP_JSR = 0xa8,
    OP_TABLESWITCH = 0xaa,
    OP_LOOKUPSWITCH = 0xab,
    OP_IRETURN = 0xac,
    OP_RETURN = 0xb1,
    OP_GETFIELD = 0xb4,
    OP_PUTFIELD = 0xb5,
    OP_INVOKESTATIC = 0xb8,
    OP_WIDE = 0xc4,
    OP_IFNULL = 0xc6,
    OP_IFNONNULL = 0xc7,
    OP_GOTO_W = 0xc8,
    OP_JSR_W = 0xc9,
};

struct instruction {
    size_t position;
    uint8_t opcode;
    struct reader operands; // Of a switch, without the padding.
};

struct instructions {
    const uint8_t *start;
    struct reader in;
};

// Takes the content of a Code attribute, and leaves it at what follows the bytecode.
struct instructions instructions_of(struct reader *code);
// False at the end, and at bytes that are no instruction, which sets `in.failed`.
bool instructions_next(struct instructions *all, struct instruction *next);

// The constant of the field that it stores to, or 0.
uint16_t instruction_stored_field(struct instruction instruction);
bool instruction_stores_local_0(struct instruction instruction);

static inline bool instruction_returns(struct instruction instruction) {
    return instruction.opcode >= OP_IRETURN && instruction.opcode <= OP_RETURN;
}

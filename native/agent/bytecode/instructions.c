#include "bytecode/instructions.h"

#include "base/compiler.h"

// The opcodes that have operands of a fixed size.
static const struct {
    uint8_t first, last, size;
} operand_sizes[] = {
    {0x10, 0x10, 1}, {0x11, 0x11, 2}, {0x12, 0x12, 1}, {0x13, 0x14, 2}, {0x15, 0x19, 1},
    {0x36, 0x3a, 1}, {0x84, 0x84, 2}, {0x99, 0xa8, 2}, {0xa9, 0xa9, 1}, {0xb2, 0xb8, 2},
    {0xb9, 0xba, 4}, {0xbb, 0xbb, 2}, {0xbc, 0xbc, 1}, {0xbd, 0xbd, 2}, {0xc0, 0xc1, 2},
    {0xc5, 0xc5, 3}, {0xc6, 0xc7, 2}, {0xc8, 0xc9, 4},
};

struct instructions instructions_of(struct reader *code) {
    read_number(code, 4); // The sizes of the stack and of the locals.
    struct reader in = read_part(code, read_number(code, 4));
    return (struct instructions){in.at, in};
}

static size_t size_of_operands(uint8_t opcode, struct reader operands) {
    if (opcode == OP_WIDE) {
        return read_number(&operands, 1) == OP_IINC ? 5 : 3;
    }
    if (opcode == OP_TABLESWITCH || opcode == OP_LOOKUPSWITCH) {
        read_number(&operands, 4);
        uint32_t first = read_number(&operands, 4);
        return opcode == OP_LOOKUPSWITCH ? 8 + 8 * (size_t)first
                                         : 16 + 4 * (size_t)(read_number(&operands, 4) - first);
    }
    for (size_t i = 0; i < COUNT_OF(operand_sizes); i++) {
        if (opcode >= operand_sizes[i].first && opcode <= operand_sizes[i].last) {
            return operand_sizes[i].size;
        }
    }
    return 0;
}

bool instructions_next(struct instructions *all, struct instruction *next) {
    if (reader_left(&all->in) == 0) {
        return false;
    }
    next->position = (size_t)(all->in.at - all->start);
    next->opcode = (uint8_t)read_number(&all->in, 1);
    if (next->opcode == OP_TABLESWITCH || next->opcode == OP_LOOKUPSWITCH) {
        read_part(&all->in, 3 - next->position % 4);
    }
    all->in.failed |= next->opcode > OP_JSR_W;
    next->operands = read_part(&all->in, size_of_operands(next->opcode, all->in));
    return !all->in.failed;
}

uint16_t instruction_stored_field(struct instruction instruction) {
    return instruction.opcode == OP_PUTFIELD ? (uint16_t)read_number(&instruction.operands, 2) : 0;
}

bool instruction_stores_local_0(struct instruction instruction) {
    bool is_wide = instruction.opcode == OP_WIDE;
    uint32_t opcode = is_wide ? read_number(&instruction.operands, 1) : instruction.opcode;
    if (opcode >= OP_ISTORE_0 && opcode <= OP_ASTORE_3) {
        return (opcode - OP_ISTORE_0) % 4 == 0;
    }
    return opcode >= OP_ISTORE && opcode <= OP_ASTORE &&
           read_number(&instruction.operands, is_wide ? 2 : 1) == 0;
}

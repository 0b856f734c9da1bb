// Finds the length of an x86-64 instruction, and what in it depends on its address. Pure.
#pragma once

#include "elf/cursor.h"

enum x86_flow {
    X86_GOES_ON,
    X86_BRANCH, // Conditional, to `distance`.
    X86_JUMP,   // To `distance`.
    X86_LOOP,   // loop or jrcxz, which have no long form.
    X86_CALL,
    X86_LEAVES, // A return, a jump through a pointer, or a trap.
};

struct x86_instruction {
    uint8_t length;
    uint8_t displacement_at; // Where 32 bits count from the next instruction; 0 for nowhere.
    uint8_t condition;
    enum x86_flow flow;
    int32_t distance; // From the next instruction.
};

// Takes one instruction. False when it is not known or not whole.
bool x86_decode(struct cursor *in, struct x86_instruction *instruction);

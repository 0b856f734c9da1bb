// Moves the first instruction of an aarch64 function out of the way of a branch.
#include "detour/prologue.h"

#ifdef __aarch64__

#include <stdbool.h>
#include <string.h>

#define BRANCH UINT32_C(0x14000000)
#define LOAD_LITERAL UINT32_C(0x58000000)
#define BRANCH_TO_X16 UINT32_C(0xd61f0200)
enum {
    X16 = 16,
    INSTRUCTION = 4
};

// Where an instruction keeps its distance, in instructions.
struct field {
    unsigned shift, bits;
};

static struct field branch_field(uint32_t instruction) {
    if ((instruction & 0xfc000000) == BRANCH) {
        return (struct field){0, 26};
    }
    if ((instruction & 0xff000000) == 0x54000000 || (instruction & 0x7e000000) == 0x34000000) {
        return (struct field){5, 19}; // b.cond, cbz and cbnz
    }
    return (instruction & 0x7e000000) == 0x36000000 ? (struct field){5, 14} : (struct field){0, 0};
}

static uintptr_t signed_field(uint32_t instruction, struct field field) {
    uintptr_t sign = (uintptr_t)1 << (field.bits - 1);
    return ((instruction >> field.shift & (2 * sign - 1)) ^ sign) - sign;
}

// x16 is free at a function's entry: the linker's own stubs use it.
static uint32_t *put_load(uint32_t *out, unsigned target, uintptr_t value, uint32_t then) {
    *out++ = LOAD_LITERAL | 2 << 5 | target;
    *out++ = then;
    memcpy(out, &value, sizeof value);
    return out + 2;
}

static bool put_branch(uint32_t *out, uintptr_t from, uintptr_t to) {
    *out = BRANCH | ((uint32_t)((to - from) / INSTRUCTION) & 0x03ffffff);
    return to - from + (1U << 27) < 1U << 28;
}

static const char *move_instruction(uint32_t *out, uintptr_t function) {
    uint32_t first = *(const uint32_t *)function;
    struct field field = branch_field(first);
    if (field.bits != 0) {
        // Taken, it skips the way back, and goes to its old target from there.
        *out = (first & ~(((1U << field.bits) - 1) << field.shift)) | 2U << field.shift;
        put_load(out + 2, X16, function + signed_field(first, field) * INSTRUCTION, BRANCH_TO_X16);
        out++;
    } else if ((first & 0x1f000000) == 0x10000000) { // adr and adrp
        uintptr_t distance = signed_field(first, (struct field){5, 19}) << 2 | (first >> 29 & 3);
        uintptr_t value =
            first >> 31 ? (function & ~(uintptr_t)0xfff) + (distance << 12) : function + distance;
        out = put_load(out, first & 0x1f, value, BRANCH | 3);
    } else if ((first & 0xfc000000) == 0x94000000 || (first & 0xfe7f0000) == 0xd63f0000) {
        return "holds a call";
    } else if ((first & 0x3b000000) == 0x18000000) {
        return "loads a literal";
    } else {
        *out++ = first;
    }
    return put_branch(out, (uintptr_t)out, function + INSTRUCTION)
               ? NULL
               : "is too far from the free address space";
}

const char *prologue_plan(struct entry_plan *plan, struct stub *stub, uintptr_t function,
                          size_t function_size, uintptr_t hook) {
    if (function_size < INSTRUCTION) {
        return "is shorter than a jump";
    }
    for (uintptr_t at = function; at < function + function_size; at += INSTRUCTION) {
        uint32_t instruction = *(const uint32_t *)at;
        struct field field = branch_field(instruction);
        if (field.bits != 0 && at + signed_field(instruction, field) * INSTRUCTION == function) {
            return "is the target of a branch";
        }
    }
    uint32_t jump = 0;
    if (!put_branch(&jump, function, (uintptr_t)stub)) {
        return "is too far from the free address space";
    }
    put_load((uint32_t *)stub->to_hook, X16, hook, BRANCH_TO_X16);
    *plan = (struct entry_plan){.function = function, .size = INSTRUCTION};
    memcpy(plan->jump, &jump, INSTRUCTION);
    memcpy(plan->replaced, (const void *)function, INSTRUCTION);
    return move_instruction((uint32_t *)stub->original, function);
}

#endif

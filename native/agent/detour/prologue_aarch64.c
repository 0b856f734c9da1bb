// Moves the first instruction of an aarch64 function out of the way of a branch.
#include "detour/prologue.h"

#ifdef __aarch64__

#include <stdbool.h>
#include <string.h>

#define BRANCH UINT32_C(0x14000000)
#define LOAD_LITERAL UINT32_C(0x58000000)
#define BRANCH_TO_X16 UINT32_C(0xd61f0200)
#define HINT(number) (UINT32_C(0xd503201f) | (number) << 5)
#define ADDRESS_INTO_X4 UINT32_C(0x10000004)
#define CONSTANT_INTO_X5 UINT32_C(0xd2800005)
enum {
    X16 = 16,
    INSTRUCTION = 4
};

static const char too_far[] = "is too far from the free address space";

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
        // Taken, it skips the way back, and goes to its old target from there. That must be a
        // direct branch, since the target is no landing pad.
        *out = (first & ~(((1U << field.bits) - 1) << field.shift)) | 2U << field.shift;
        uintptr_t target = function + signed_field(first, field) * INSTRUCTION;
        if (!put_branch(out + 2, (uintptr_t)(out + 2), target)) {
            return too_far;
        }
        out++;
    } else if ((first & 0x1f000000) == 0x10000000) { // adr and adrp
        uintptr_t distance = signed_field(first, (struct field){5, 19}) << 2 | (first >> 29 & 3);
        uintptr_t value =
            first >> 31 ? (function & ~(uintptr_t)0xfff) + (distance << 12) : function + distance;
        out = put_load(out, first & 0x1f, value, BRANCH | 3);
    } else if ((first & 0xfc000000) == 0x94000000 || (first & 0xfe7f0000) == 0xd63f0000) {
        return "holds a call";
    } else if ((first & 0xffe0001f) == 0xd4200000) {
        return HOLDS_BREAKPOINT;
    } else if ((first & 0x3b000000) == 0x18000000) {
        return "loads a literal";
    } else {
        *out++ = first;
    }
    return put_branch(out, (uintptr_t)out, function + INSTRUCTION) ? NULL : too_far;
}

// paciasp and pacibsp, which sign the return address.
static bool signs(uint32_t instruction) {
    return instruction == HINT(25U) || instruction == HINT(27U);
}

// Under branch target identification, a call through a pointer must arrive at one of these.
static bool is_landing_pad(uint32_t instruction) {
    return signs(instruction) || instruction == HINT(34U) || instruction == HINT(38U);
}

static void put_way_to_hook(struct stub *stub, struct detour detour, uint32_t first) {
    const uint32_t signing_to_checking = 4 << 5;
    const uint32_t to_original = sizeof stub->to_hook / INSTRUCTION - 1;
    uint32_t *out = (uint32_t *)stub->to_hook;
    *out++ = signs(first) ? first + signing_to_checking : HINT(0U);
    *out++ = ADDRESS_INTO_X4 | to_original << 5;
    *out++ = CONSTANT_INTO_X5 | (uint32_t)detour.tag << 5;
    *out++ = HINT(0U);
    put_load(out, X16, detour.hook, BRANCH_TO_X16);
}

const char *prologue_plan(struct stub *stub, struct detour detour) {
    uintptr_t function = detour.function;
    uintptr_t end = function + detour.function_size;
    uint32_t first = detour.function_size < INSTRUCTION ? 0 : *(const uint32_t *)function;
    uintptr_t jump_at = is_landing_pad(first) ? function + INSTRUCTION : function;
    if (end < jump_at + INSTRUCTION) {
        return "is shorter than a jump";
    }
    for (uintptr_t at = function; at < end; at += INSTRUCTION) {
        uint32_t instruction = *(const uint32_t *)at;
        struct field field = branch_field(instruction);
        uintptr_t target = field.bits ? at + signed_field(instruction, field) * INSTRUCTION : 0;
        if (target >= function && target <= jump_at) {
            return "is the target of a branch";
        }
    }
    uint32_t jump = 0;
    if (!put_branch(&jump, jump_at, (uintptr_t)stub)) {
        return too_far;
    }
    *stub = (struct stub){.function = function,
                          .jump_at = jump_at,
                          .jump_size = INSTRUCTION,
                          .prologue_size = INSTRUCTION};
    memcpy(stub->jump, &jump, INSTRUCTION);
    memcpy(stub->prologue, (const void *)jump_at, INSTRUCTION);
    put_way_to_hook(stub, detour, first);
    uint32_t *out = (uint32_t *)stub->original;
    if (jump_at != function) {
        *out++ = first;
    }
    return move_instruction(out, jump_at);
}

#endif

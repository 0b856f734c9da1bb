// Moves the first instructions of an x86-64 function out of the way of a five-byte jump.
#include "detour/prologue.h"

#ifdef __x86_64__

#include "detour/x86_decode.h"

enum {
    JUMP_SIZE = 5,
    JUMP_OPCODE = 0xe9
};

static const char too_far[] = "refers to something too far from the free address space";

// Writes the distance from `next` to `target`.
static bool put_distance(uint8_t *out, uintptr_t next, uintptr_t target) {
    int32_t distance = (int32_t)(target - next);
    memcpy(out, &distance, sizeof distance);
    return distance == (intptr_t)(target - next);
}

static bool put_jump(uint8_t **out, const struct x86_instruction *like, uintptr_t target) {
    if (like && like->flow == X86_BRANCH) {
        *(*out)++ = 0x0f;
        *(*out)++ = 0x80 | like->condition;
    } else {
        *(*out)++ = JUMP_OPCODE;
    }
    *out += 4;
    return put_distance(*out - 4, (uintptr_t)*out, target);
}

static bool put_moved(uint8_t **out, const struct x86_instruction *instruction,
                      const uint8_t *next) {
    if (instruction->flow == X86_BRANCH || instruction->flow == X86_JUMP) {
        return put_jump(out, instruction, (uintptr_t)next + (uintptr_t)instruction->distance);
    }
    uint8_t *copy = memcpy(*out, next - instruction->length, instruction->length);
    *out += instruction->length;
    if (instruction->displacement_at == 0) {
        return true;
    }
    int32_t distance = 0;
    memcpy(&distance, copy + instruction->displacement_at, sizeof distance);
    return put_distance(copy + instruction->displacement_at, (uintptr_t)*out,
                        (uintptr_t)next + (uintptr_t)distance);
}

// A jump to the very first byte counts too: a loop would go through the hook each time round.
static const char *check_branches(uintptr_t function, size_t size) {
    for (struct cursor in = cursor_over((const void *)function, size); cursor_left(&in);) {
        struct x86_instruction instruction;
        if (!x86_decode(&in, &instruction)) {
            return "is followed by an instruction that the agent does not know";
        }
        uintptr_t target = (uintptr_t)in.at + (uintptr_t)instruction.distance;
        bool is_recursion = instruction.flow == X86_CALL && target == function;
        if (instruction.distance != 0 && target - function < JUMP_SIZE && !is_recursion) {
            return "is the target of a branch";
        }
    }
    return NULL;
}

static const char *move_prologue(uint8_t *out, uintptr_t function, size_t size) {
    struct cursor in = cursor_over((const void *)function, size);
    while ((uintptr_t)in.at < function + JUMP_SIZE) {
        struct x86_instruction instruction;
        if (!x86_decode(&in, &instruction)) {
            return "is shorter than a jump";
        }
        // A return address in the stub would stop exceptions and stack walks.
        if (instruction.flow == X86_CALL || instruction.flow == X86_LOOP) {
            return "holds a call or a loop";
        }
        bool ends = instruction.flow == X86_JUMP || instruction.flow == X86_LEAVES;
        if (ends && (uintptr_t)in.at < function + JUMP_SIZE) {
            return "is shorter than a jump";
        }
        if (!put_moved(&out, &instruction, in.at)) {
            return too_far;
        }
    }
    return put_jump(&out, NULL, (uintptr_t)in.at) ? NULL : too_far;
}

const char *prologue_plan(struct entry_plan *plan, struct stub *stub, uintptr_t function,
                          size_t function_size, uintptr_t hook) {
    static const uint8_t jump_through_next_word[] = {0xff, 0x25, 2, 0, 0, 0, 0xcc, 0xcc};
    const char *refusal = check_branches(function, function_size);
    refusal = refusal ? refusal : move_prologue(stub->original, function, function_size);
    if (refusal) {
        return refusal;
    }
    memcpy(stub->to_hook, jump_through_next_word, sizeof jump_through_next_word);
    memcpy(stub->to_hook + sizeof jump_through_next_word, &hook, sizeof hook);
    *plan = (struct entry_plan){.function = function, .size = JUMP_SIZE, .jump = {JUMP_OPCODE}};
    memcpy(plan->replaced, (const void *)function, JUMP_SIZE);
    return put_distance(plan->jump + 1, function + JUMP_SIZE, (uintptr_t)stub) ? NULL : too_far;
}

#endif

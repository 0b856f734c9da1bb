// Moves the first instructions of an x86-64 function out of the way of a five-byte jump.
#include "detour/prologue.h"

#ifdef __x86_64__

#include "detour/x86_decode.h"

enum {
    JUMP_SIZE = 5,
    JUMP_OPCODE = 0xe9,
    BREAKPOINT = 0xcc
};

static const uint8_t landing_pad[] = {0xf3, 0x0f, 0x1e, 0xfa}; // endbr64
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

// rdsspq, which does nothing where there is none.
static bool has_shadow_stack(void) {
    uintptr_t top = 0;
    __asm__ volatile(".byte 0xf3, 0x48, 0x0f, 0x1e, 0xc8" : "+a"(top));
    return top != 0;
}

// A return address in the stub would stop exceptions and stack walks. So the call becomes a push of
// its old return address and a jump, which a shadow stack would take for an attack.
static const char *move_call(uint8_t *out, struct x86_instruction call, const uint8_t *next) {
    enum {
        CALL_OPCODE = 0xe8,
        CALL_BY_POINTER = 0x15,
        JUMP_BY_POINTER = 0x25
    };
    const uint8_t *code = next - call.length;
    bool is_direct = call.length == 5 && code[0] == CALL_OPCODE;
    bool is_by_slot = call.length == 6 && code[0] == 0xff && code[1] == CALL_BY_POINTER;
    if (!(is_direct || is_by_slot) || has_shadow_stack()) {
        return "holds a call";
    }
    // push $low; movl $high, 4(%rsp)
    uint8_t push[] = {0x68, 0, 0, 0, 0, 0xc7, 0x44, 0x24, 4, 0, 0, 0, 0};
    uint32_t halves[2] = {(uint32_t)(uintptr_t)next, (uint32_t)((uintptr_t)next >> 32)};
    memcpy(push + 1, &halves[0], sizeof halves[0]);
    memcpy(push + 9, &halves[1], sizeof halves[1]);
    uint8_t *jump = out = (uint8_t *)memcpy(out, push, sizeof push) + sizeof push;
    call.flow = is_direct ? X86_JUMP : X86_LEAVES;
    bool is_in_reach = put_moved(&out, &call, next);
    if (is_by_slot) {
        jump[1] = JUMP_BY_POINTER;
    }
    return is_in_reach ? NULL : too_far;
}

// A jump to the very first byte counts too: a loop would go through the hook each time round.
static const char *check_branches(uintptr_t function, size_t size, uintptr_t jump_at) {
    for (struct cursor in = cursor_over((const void *)function, size); cursor_left(&in);) {
        struct x86_instruction instruction;
        if (!x86_decode(&in, &instruction)) {
            return "is followed by an instruction that the agent does not know";
        }
        uintptr_t target = (uintptr_t)in.at + (uintptr_t)instruction.distance;
        bool is_recursion = instruction.flow == X86_CALL && target == function;
        if (instruction.distance != 0 && target >= function && target < jump_at + JUMP_SIZE &&
            !is_recursion) {
            return "is the target of a branch";
        }
    }
    return NULL;
}

static const char *move_prologue(struct stub *stub, struct detour detour) {
    uint8_t *out = stub->original;
    if (stub->jump_at != detour.function) {
        out = (uint8_t *)memcpy(out, landing_pad, sizeof landing_pad) + sizeof landing_pad;
    }
    struct cursor in = cursor_over((const void *)stub->jump_at,
                                   detour.function + detour.function_size - stub->jump_at);
    while ((uintptr_t)in.at < stub->jump_at + JUMP_SIZE) {
        stub->moved_to[(uintptr_t)in.at - stub->jump_at] = (uint8_t)(out - stub->original);
        if (cursor_left(&in) && *in.at == BREAKPOINT) {
            return HOLDS_BREAKPOINT;
        }
        struct x86_instruction instruction;
        if (!x86_decode(&in, &instruction)) {
            return "is shorter than a jump";
        }
        stub->prologue_size = (uint8_t)((uintptr_t)in.at - stub->jump_at);
        memcpy(stub->prologue, (const void *)stub->jump_at, stub->prologue_size);
        if (instruction.flow == X86_CALL) { // Those that can be moved end beyond the jump.
            return move_call(out, instruction, in.at);
        }
        if (instruction.flow == X86_LOOP) {
            return "holds a loop";
        }
        bool ends = instruction.flow == X86_JUMP || instruction.flow == X86_LEAVES;
        if (ends && (uintptr_t)in.at < stub->jump_at + JUMP_SIZE) {
            return "is shorter than a jump";
        }
        if (!put_moved(&out, &instruction, in.at)) {
            return too_far;
        }
    }
    return put_jump(&out, NULL, (uintptr_t)in.at) ? NULL : too_far;
}

static void put_way_to_hook(struct stub *stub, struct detour detour) {
    // lea original(%rip), %r8; mov $tag, %r9d; jmp *hook(%rip)
    static const uint8_t code[24] = {
        0x4c, 0x8d, 0x05, sizeof stub->to_hook - 7, 0, 0, 0, 0x41, 0xb9, 0, 0, 0, 0, 0xff, 0x25, 5,
        0,    0,    0};
    const size_t tag_at = 9;
    memcpy(stub->to_hook, code, sizeof code);
    memcpy(stub->to_hook + tag_at, &detour.tag, sizeof detour.tag);
    memcpy(stub->to_hook + sizeof code, &detour.hook, sizeof detour.hook);
}

static const char *plan_at(struct stub *stub, struct detour detour, uintptr_t jump_at) {
    *stub = (struct stub){.function = detour.function,
                          .jump_at = jump_at,
                          .jump_size = JUMP_SIZE,
                          .jump = {JUMP_OPCODE}};
    put_way_to_hook(stub, detour);
    const char *refusal = move_prologue(stub, detour);
    refusal = refusal ? refusal : check_branches(detour.function, detour.function_size, jump_at);
    if (refusal) {
        return refusal;
    }
    return put_distance(stub->jump + 1, jump_at + JUMP_SIZE, (uintptr_t)stub) ? NULL : too_far;
}

// The landing pad stays where there is room after it. Linux does not require one of programs.
const char *prologue_plan(struct stub *stub, struct detour detour) {
    bool has_pad = detour.function_size > sizeof landing_pad &&
                   memcmp((const void *)detour.function, landing_pad, sizeof landing_pad) == 0;
    if (has_pad && plan_at(stub, detour, detour.function + sizeof landing_pad) == NULL) {
        return NULL;
    }
    return plan_at(stub, detour, detour.function);
}

#endif

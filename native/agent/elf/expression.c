// Evaluates the DWARF expressions of call frame programs.
#include "elf/expression.h"

enum {
    OP_DEREF = 0x06,
    OP_CONST1U = 0x08, // then signed and unsigned by turns, of 1, 2, 4 and 8 bytes
    OP_CONST8S = 0x0f,
    OP_CONSTU,
    OP_CONSTS,
    OP_DUP,
    OP_DROP,
    OP_OVER,
    OP_PICK,
    OP_SWAP,
    OP_ROT,
    OP_ABS = 0x19,
    OP_AND,
    OP_DIV,
    OP_MINUS,
    OP_MOD,
    OP_MUL,
    OP_NEG,
    OP_NOT,
    OP_OR,
    OP_PLUS,
    OP_PLUS_UCONST,
    OP_SHL,
    OP_SHR,
    OP_SHRA,
    OP_XOR,
    OP_BRA,
    OP_EQ,
    OP_GE,
    OP_GT,
    OP_LE,
    OP_LT,
    OP_NE,
    OP_SKIP,
    OP_LIT0,
    OP_LIT31 = 0x4f,
    OP_BREG0 = 0x70,
    OP_BREG31 = 0x8f,
    OP_BREGX = 0x92,
    OP_DEREF_SIZE = 0x94,
    OP_NOP = 0x96,
};

enum {
    STACK_SLOTS = 16,
    MOST_OPERATIONS = 256
};

struct evaluation {
    const struct expression_frame *frame;
    struct cursor whole, in;
    uint64_t stack[STACK_SLOTS];
    size_t depth;
};

static void push(struct evaluation *run, uint64_t value) {
    if (run->depth == STACK_SLOTS) {
        cursor_fail(&run->in);
    } else {
        run->stack[run->depth++] = value;
    }
}

static uint64_t peek(struct evaluation *run, size_t from_top) {
    if (from_top >= run->depth) {
        cursor_fail(&run->in);
        return 0;
    }
    return run->stack[run->depth - 1 - from_top];
}

static uint64_t pop(struct evaluation *run) {
    uint64_t value = peek(run, 0);
    run->depth -= run->depth > 0;
    return value;
}

static uint64_t combine(struct evaluation *run, uint8_t opcode, uint64_t left, uint64_t right) {
    switch (opcode) {
    case OP_AND:
        return left & right;
    case OP_OR:
        return left | right;
    case OP_XOR:
        return left ^ right;
    case OP_PLUS:
        return left + right;
    case OP_MINUS:
        return left - right;
    case OP_MUL:
        return left * right;
    case OP_SHL:
        return right < 64 ? left << right : 0;
    case OP_SHR:
        return right < 64 ? left >> right : 0;
    case OP_SHRA:
        return (uint64_t)((int64_t)left >> (right < 64 ? right : 63));
    case OP_EQ:
        return left == right;
    case OP_NE:
        return left != right;
    case OP_GE:
        return (int64_t)left >= (int64_t)right;
    case OP_GT:
        return (int64_t)left > (int64_t)right;
    case OP_LE:
        return (int64_t)left <= (int64_t)right;
    case OP_LT:
        return (int64_t)left < (int64_t)right;
    default:
        break;
    }
    if (opcode == OP_MOD && right != 0) {
        return left % right;
    }
    if (opcode == OP_DIV && right != 0) {
        return right == UINT64_MAX ? -left : (uint64_t)((int64_t)left / (int64_t)right);
    }
    cursor_fail(&run->in);
    return 0;
}

static void push_register(struct evaluation *run, uint64_t number) {
    uintptr_t value = 0;
    if (!run->frame->read_register(run->frame->context, number, &value)) {
        cursor_fail(&run->in);
    }
    push(run, value + (uint64_t)cursor_sleb(&run->in));
}

static void dereference(struct evaluation *run, unsigned size) {
    uintptr_t address = pop(run);
    uintptr_t value = 0;
    if (run->in.failed || !run->frame->read_word(run->frame->context, address, &value)) {
        cursor_fail(&run->in);
    }
    push(run, size < sizeof value ? value & (((uint64_t)1 << size * 8) - 1) : value);
}

static void branch(struct evaluation *run, bool taken) {
    int64_t distance = cursor_signed(&run->in, 2);
    if (taken && !run->in.failed) {
        run->in = cursor_from(run->whole, (uintptr_t)run->in.at + (uint64_t)distance);
    }
}

// Moves the top of the stack down, below the `count - 1` entries under it.
static void sink(struct evaluation *run, size_t count) {
    peek(run, count - 1);
    if (!run->in.failed) {
        uint64_t *entries = run->stack + run->depth - count;
        uint64_t top = entries[count - 1];
        memmove(entries + 1, entries, (count - 1) * sizeof top);
        entries[0] = top;
    }
}

static void operate(struct evaluation *run, uint8_t opcode) {
    switch (opcode) {
    case OP_NOP:
        break;
    case OP_DEREF:
    case OP_DEREF_SIZE:
        dereference(run, opcode == OP_DEREF ? sizeof(uintptr_t) : cursor_byte(&run->in));
        break;
    case OP_CONSTU:
    case OP_CONSTS:
        push(run, cursor_leb128(&run->in, opcode == OP_CONSTS));
        break;
    case OP_BREGX:
        push_register(run, cursor_uleb(&run->in));
        break;
    case OP_DUP:
    case OP_OVER:
        push(run, peek(run, opcode == OP_OVER));
        break;
    case OP_PICK:
        push(run, peek(run, cursor_byte(&run->in)));
        break;
    case OP_DROP:
        pop(run);
        break;
    case OP_SWAP:
    case OP_ROT:
        sink(run, opcode == OP_SWAP ? 2 : 3);
        break;
    case OP_ABS:
    case OP_NEG: {
        uint64_t value = pop(run);
        push(run, opcode == OP_NEG || (int64_t)value < 0 ? -value : value);
        break;
    }
    case OP_NOT:
        push(run, ~pop(run));
        break;
    case OP_PLUS_UCONST: {
        uint64_t value = pop(run);
        push(run, value + cursor_uleb(&run->in));
        break;
    }
    case OP_BRA:
    case OP_SKIP:
        branch(run, opcode == OP_SKIP || pop(run) != 0);
        break;
    default: {
        uint64_t right = pop(run);
        uint64_t left = pop(run);
        push(run, combine(run, opcode, left, right));
    }
    }
}

static void execute(struct evaluation *run, uint8_t opcode) {
    if (opcode >= OP_LIT0 && opcode <= OP_LIT31) {
        push(run, (uint64_t)(opcode - OP_LIT0));
    } else if (opcode >= OP_BREG0 && opcode <= OP_BREG31) {
        push_register(run, (uint64_t)(opcode - OP_BREG0));
    } else if (opcode >= OP_CONST1U && opcode <= OP_CONST8S) {
        size_t size = (size_t)1 << (opcode - OP_CONST1U) / 2;
        bool is_signed = opcode & 1;
        push(run,
             is_signed ? (uint64_t)cursor_signed(&run->in, size) : cursor_unsigned(&run->in, size));
    } else {
        operate(run, opcode);
    }
}

bool expression_evaluate(struct cursor code, const struct expression_frame *frame,
                         const uintptr_t *first, uintptr_t *result) {
    struct evaluation run = {.frame = frame, .whole = code, .in = code};
    if (first) {
        push(&run, *first);
    }
    for (int operations = 0; cursor_left(&run.in); operations++) {
        if (operations == MOST_OPERATIONS) {
            return false;
        }
        execute(&run, cursor_byte(&run.in));
    }
    *result = pop(&run);
    return !run.in.failed;
}

// Runs a call frame program, to learn where a frame keeps its caller's registers.
#include "elf/frame_rules.h"

#include "elf/machine.h"

enum {
    CFA_NOP = 0x00,
    CFA_SET_LOC,
    CFA_ADVANCE_LOC1,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_DEF_CFA_SF,
    CFA_DEF_CFA_OFFSET_SF,
    CFA_VAL_OFFSET,
    CFA_VAL_OFFSET_SF,
    CFA_VAL_EXPRESSION,
    CFA_NEGATE_RA_STATE_WITH_PC = 0x2c,
    CFA_NEGATE_RA_STATE,
    CFA_GNU_ARGS_SIZE,
    CFA_GNU_NEGATIVE_OFFSET_EXTENDED,
    // These three hold their first operand in the low six bits.
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    CFA_OPERAND_BITS = 0x3f,
};

enum {
    MOST_REMEMBERED = 4
};

struct interpreter {
    const struct frame_description *description;
    struct cursor in;
    uintptr_t location;
    struct frame_rules now, initial, remembered[MOST_REMEMBERED];
    unsigned depth;
    struct rule ignored; // stands in for every register that a walk does not follow
};

static struct rule *rule_of(struct interpreter *run, struct frame_rules *rules, uint64_t number) {
    if (number == run->description->return_register) {
        return &rules->return_address;
    }
    return number == DWARF_FP ? &rules->fp : &run->ignored;
}

static int32_t read_offset(struct interpreter *run, bool is_signed, int64_t factor) {
    int32_t offset = 0;
    if (__builtin_mul_overflow((int64_t)cursor_leb128(&run->in, is_signed), factor, &offset)) {
        cursor_fail(&run->in);
    }
    return offset;
}

static uint8_t read_register(struct interpreter *run) {
    uint64_t number = cursor_uleb(&run->in);
    return number < UINT8_MAX ? (uint8_t)number : UINT8_MAX;
}

static struct rule read_expression(struct interpreter *run, enum rule_kind kind) {
    struct cursor bytes = cursor_take(&run->in, cursor_uleb(&run->in));
    if (cursor_left(&bytes) > UINT16_MAX) {
        cursor_fail(&run->in);
    }
    return (struct rule){
        .kind = kind, .expression = bytes.at, .expression_size = (uint16_t)cursor_left(&bytes)};
}

// The instructions that give one register a new rule.
static struct rule read_rule(struct interpreter *run, uint8_t opcode, uint64_t number) {
    int64_t factor = run->description->data_alignment;
    switch (opcode) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        return (struct rule){.kind = RULE_SAVED_AT_OFFSET,
                             .offset = read_offset(run, opcode == CFA_OFFSET_EXTENDED_SF, factor)};
    case CFA_GNU_NEGATIVE_OFFSET_EXTENDED:
        return (struct rule){.kind = RULE_SAVED_AT_OFFSET,
                             .offset = read_offset(run, false, (int64_t)-(uint64_t)factor)};
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        return (struct rule){.kind = RULE_IS_OFFSET,
                             .offset = read_offset(run, opcode == CFA_VAL_OFFSET_SF, factor)};
    case CFA_RESTORE_EXTENDED:
        return *rule_of(run, &run->initial, number);
    case CFA_UNDEFINED:
        return (struct rule){.kind = RULE_UNDEFINED};
    case CFA_SAME_VALUE:
        return (struct rule){.kind = RULE_UNCHANGED};
    case CFA_REGISTER:
        return (struct rule){.kind = RULE_IS_REGISTER, .register_number = read_register(run)};
    case CFA_EXPRESSION:
        return read_expression(run, RULE_SAVED_AT_EXPRESSION);
    case CFA_VAL_EXPRESSION:
        return read_expression(run, RULE_IS_EXPRESSION);
    default:
        cursor_fail(&run->in);
        return run->ignored;
    }
}

static void set_rule(struct interpreter *run, uint8_t opcode, uint64_t number) {
    struct rule rule = read_rule(run, opcode, number);
    struct frame_rules *now = &run->now;
    *rule_of(run, now, number) = rule;
    if (rule.kind == RULE_SAVED_AT_OFFSET && rule.offset < now->lowest_saved) {
        now->lowest_saved = rule.offset;
    }
    if (rule.kind == RULE_SAVED_AT_OFFSET &&
        (now->highest_saved == 0 || rule.offset > now->highest_saved)) {
        now->highest_saved = rule.offset;
    }
}

static void advance(struct interpreter *run, uint64_t units) {
    run->location += units * run->description->code_alignment;
}

static void set_cfa_register(struct interpreter *run) {
    run->now.cfa.kind = RULE_IS_REGISTER;
    run->now.cfa.register_number = read_register(run);
}

static void execute(struct interpreter *run, uint8_t opcode) {
    struct rule *cfa = &run->now.cfa;
    switch (opcode > CFA_OPERAND_BITS ? opcode & ~CFA_OPERAND_BITS : opcode) {
    case CFA_ADVANCE_LOC:
        advance(run, opcode & CFA_OPERAND_BITS);
        break;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        advance(run, cursor_unsigned(&run->in, (size_t)1 << (opcode - CFA_ADVANCE_LOC1)));
        break;
    case CFA_SET_LOC:
        run->location = eh_frame_pointer(&run->in, run->description->pointer_encoding);
        break;
    case CFA_OFFSET:
        set_rule(run, CFA_OFFSET_EXTENDED, opcode & CFA_OPERAND_BITS);
        break;
    case CFA_RESTORE:
        set_rule(run, CFA_RESTORE_EXTENDED, opcode & CFA_OPERAND_BITS);
        break;
    case CFA_REMEMBER_STATE:
        if (run->depth == MOST_REMEMBERED) {
            cursor_fail(&run->in);
        } else {
            run->remembered[run->depth++] = run->now;
        }
        break;
    case CFA_RESTORE_STATE:
        if (run->depth == 0) {
            cursor_fail(&run->in);
        } else {
            run->now = run->remembered[--run->depth];
        }
        break;
    case CFA_DEF_CFA:
        set_cfa_register(run);
        cfa->offset = read_offset(run, false, 1);
        break;
    case CFA_DEF_CFA_SF:
        set_cfa_register(run);
        cfa->offset = read_offset(run, true, run->description->data_alignment);
        break;
    case CFA_DEF_CFA_REGISTER:
        set_cfa_register(run);
        break;
    case CFA_DEF_CFA_OFFSET:
        cfa->offset = read_offset(run, false, 1);
        break;
    case CFA_DEF_CFA_OFFSET_SF:
        cfa->offset = read_offset(run, true, run->description->data_alignment);
        break;
    case CFA_DEF_CFA_EXPRESSION: {
        // Assembly code goes back to a register later, and expects the old offset to be there.
        int32_t offset = cfa->offset;
        *cfa = read_expression(run, RULE_IS_EXPRESSION);
        cfa->offset = offset;
        break;
    }
    case CFA_GNU_ARGS_SIZE:
        cursor_uleb(&run->in);
        break;
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE: // return addresses are stripped, signed or not
    case CFA_NEGATE_RA_STATE_WITH_PC:
        break;
    default:
        set_rule(run, opcode, cursor_uleb(&run->in));
    }
}

static bool run_until(struct interpreter *run, struct cursor program, uintptr_t pc) {
    run->in = program;
    while (cursor_left(&run->in) && run->location <= pc) {
        execute(run, cursor_byte(&run->in));
    }
    return !run->in.failed;
}

bool frame_rules_at(const struct frame_description *description, uintptr_t pc,
                    struct frame_rules *rules) {
    struct interpreter run = {.description = description, .location = description->start};
    if (!run_until(&run, description->common_program, pc)) {
        return false;
    }
    run.initial = run.now;
    if (!run_until(&run, description->program, pc)) {
        return false;
    }
    *rules = run.now;
    // A function that has not yet saved its link register still has the address in there.
    if (rules->return_address.kind == RULE_UNCHANGED && description->return_register < DWARF_PC) {
        rules->return_address = (struct rule){
            .kind = RULE_IS_REGISTER, .register_number = (uint8_t)description->return_register};
    }
    return rules->cfa.kind != RULE_UNCHANGED;
}

// Finds the length of an x86-64 instruction, by what follows each opcode.
#include "detour/x86_decode.h"

// .  nothing            m  a ModRM operand         p  it is a prefix     x  not valid
// b  8 bits             B  ModRM and 8 bits        w  16 bits            e  24 bits
// z  16 or 32 bits      Z  ModRM and those         v  16, 32 or 64 bits  o  an address
// r  8-bit distance     R  32-bit distance         V  VEX or EVEX        2  a second opcode
// g  ModRM, and 8 bits for test                    G  the same, with 16 or 32 bits
// 3  a third opcode and ModRM                      4  the same, and 8 bits
// clang-format off
static const char first_opcodes[] =
    "mmmmbzxxmmmmbzx2" "mmmmbzxxmmmmbzxx" "mmmmbzpxmmmmbzpx" "mmmmbzpxmmmmbzpx"
    "pppppppppppppppp" "................" "xxVmppppzZbB...." "rrrrrrrrrrrrrrrr"
    "BZxBmmmmmmmmmmmm" "..........x....." "oooo....bz......" "bbbbbbbbvvvvvvvv"
    "BBw.VVBZe.w..bx." "mmmmxxx.mmmmmmmm" "rrrrbbbbRRxr...." "p.pp..gG......mm";
static const char second_opcodes[] =
    "mmmmx.....x.xm.x" "mmmmmmmmmmmmmmmm" "mmmmxxxxmmmmmmmm" "......x.3x4xxxxx"
    "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mmmmmmmm"
    "RRRRRRRRRRRRRRRR" "mmmmmmmmmmmmmmmm" "...mBmxx...mBmmm" "mmmmmmmmmmBmmmmm"
    "mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm";
// clang-format on
_Static_assert(sizeof first_opcodes == 257 && sizeof second_opcodes == 257, "one for each byte");

enum {
    LONGEST_INSTRUCTION = 15,
    SECOND_OPCODE = 0x100,
    VECTOR_OPCODE = 0x200
};

struct decoding {
    struct cursor *in;
    const uint8_t *start;
    unsigned opcode;
    unsigned operation; // The middle bits of ModRM, which extend some opcodes.
    bool has_short_operands, has_long_operands, has_short_addresses;
};

static char read_vector_opcode(struct decoding *state, uint8_t escape) {
    uint8_t first = cursor_byte(state->in);
    unsigned map = escape == 0xc5 ? 1 : first & (escape == 0xc4 ? 0x1f : 0x07);
    cursor_take(state->in, escape == 0xc5 ? 0 : (escape == 0xc4 ? 1 : 2));
    uint8_t opcode = cursor_byte(state->in);
    state->opcode = VECTOR_OPCODE;
    if (map == 1) {
        return strchr("mB.", second_opcodes[opcode]) ? second_opcodes[opcode] : 'x';
    }
    return map < 7 ? "x-mBxmm"[map] : 'x';
}

// Gives the letter for what follows.
static char read_opcode(struct decoding *state) {
    uint8_t byte = cursor_byte(state->in);
    for (; first_opcodes[byte] == 'p'; byte = cursor_byte(state->in)) {
        state->has_short_operands |= byte == 0x66;
        state->has_short_addresses |= byte == 0x67;
        state->has_long_operands = (byte & 0xf8) == 0x48;
    }
    state->opcode = byte;
    if (first_opcodes[byte] == 'V') {
        return read_vector_opcode(state, byte);
    }
    if (first_opcodes[byte] != '2') {
        return first_opcodes[byte];
    }
    byte = cursor_byte(state->in);
    state->opcode = SECOND_OPCODE | byte;
    char form = second_opcodes[byte];
    if (form == '3' || form == '4') {
        cursor_byte(state->in);
        return form == '3' ? 'm' : 'B';
    }
    return form;
}

static void read_operand(struct decoding *state, struct x86_instruction *instruction) {
    uint8_t modrm = cursor_byte(state->in);
    unsigned mode = modrm >> 6;
    unsigned base = modrm & 7;
    state->operation = modrm >> 3 & 7;
    if (mode == 0 && base == 5) {
        instruction->displacement_at = (uint8_t)(state->in->at - state->start);
    } else if (mode != 3 && base == 4) {
        base = cursor_byte(state->in) & 7;
    }
    cursor_take(state->in, mode == 1 ? 1 : (mode == 2 || (mode == 0 && base == 5) ? 4 : 0));
}

static size_t immediate_size(const struct decoding *state, char form) {
    size_t usual = state->has_short_operands && !state->has_long_operands ? 2 : 4;
    switch (form) {
    case 'b':
    case 'B':
    case 'r':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'R':
        return 4;
    case 'z':
    case 'Z':
        return usual;
    case 'v':
        return state->has_long_operands ? 8 : usual;
    case 'o':
        return state->has_short_addresses ? 4 : 8;
    case 'g':
    case 'G':
        return state->operation > 1 ? 0 : (form == 'g' ? 1 : usual);
    default:
        return 0;
    }
}

static enum x86_flow flow_of(const struct decoding *state, char form) {
    switch (state->opcode) {
    case 0xe8:
        return X86_CALL;
    case 0xe9:
    case 0xeb:
        return X86_JUMP;
    case 0xc2:
    case 0xc3:
    case 0xcc:
    case 0xf4:
    case SECOND_OPCODE | 0x0b:
        return X86_LEAVES;
    case 0xff:
        if (state->operation >= 2 && state->operation <= 5) {
            return state->operation < 4 ? X86_CALL : X86_LEAVES;
        }
        return X86_GOES_ON;
    case 0xc7: // xbegin holds a distance.
        return state->operation == 7 ? X86_LOOP : X86_GOES_ON;
    default:
        if (form == 'r' || form == 'R') {
            return (state->opcode & 0xf0) == 0xe0 ? X86_LOOP : X86_BRANCH;
        }
        return X86_GOES_ON;
    }
}

bool x86_decode(struct cursor *in, struct x86_instruction *instruction) {
    struct decoding state = {.in = in, .start = in->at};
    *instruction = (struct x86_instruction){0};
    char form = read_opcode(&state);
    if (strchr("mBZgG", form)) {
        read_operand(&state, instruction);
    }
    size_t size = immediate_size(&state, form);
    int64_t immediate = size > 0 ? cursor_signed(in, size) : 0;
    instruction->distance = form == 'r' || form == 'R' ? (int32_t)immediate : 0;
    instruction->flow = flow_of(&state, form);
    instruction->condition = state.opcode & 0xf;
    instruction->length = (uint8_t)(in->at - state.start);
    return form != 'x' && !in->failed && in->at - state.start <= LONGEST_INSTRUCTION;
}

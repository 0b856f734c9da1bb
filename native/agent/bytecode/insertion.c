#include "bytecode/insertion.h"

#include "base/memory.h"
#include "bytecode/moves.h"

enum {
    // Within this, every jump fits into its two bytes.
    LONGEST_CODE = INT16_MAX,
    // Insertions of a multiple of this leave the padding of each switch as it is.
    ALIGNMENT = 4,
};

void snippet_add(struct snippet *snippet, enum opcode opcode) {
    snippet->code[snippet->size++] = (uint8_t)opcode;
}

void snippet_add_with(struct snippet *snippet, enum opcode opcode, uint16_t constant) {
    snippet_add(snippet, opcode);
    snippet->code[snippet->size++] = (uint8_t)(constant >> 8);
    snippet->code[snippet->size++] = (uint8_t)constant;
}

static size_t padded_size(const struct snippet *snippet) {
    return snippet != NULL ? (snippet->size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : 0;
}

static void write_snippet(struct buffer *out, const struct snippet *snippet) {
    for (size_t i = 0; i < padded_size(snippet); i++) {
        buffer_byte(out, i < snippet->size ? snippet->code[i] : OP_NOP);
    }
}

static struct around around(const struct insertions *insertions, struct instruction instruction) {
    return insertions->around != NULL ? insertions->around(instruction, insertions->context)
                                      : (struct around){0};
}

static void plan(struct moves *moves, struct instructions all,
                 const struct insertions *insertions) {
    size_t shift = padded_size(insertions->at_entry);
    for (struct instruction each; instructions_next(&all, &each);) {
        struct around added = around(insertions, each);
        moves->to[each.position] = (uint16_t)(each.position + shift);
        shift += padded_size(added.before) + padded_size(added.after);
        moves->failed |= instruction_stores_local_0(each);
    }
    moves->to[moves->old_size] = (uint16_t)(moves->old_size + shift);
    moves->failed |= all.in.failed || moves->old_size + shift > LONGEST_CODE;
}

struct jumping {
    struct moves *moves;
    size_t old_position, new_position;
};

static void move_jump(struct buffer *out, struct reader *in, size_t size, struct jumping from) {
    uint32_t read = read_number(in, size);
    int32_t distance = size == 2 ? (int16_t)read : (int32_t)read;
    size_t target = moved(from.moves, from.old_position + (size_t)distance);
    write_number(out, size, target - from.new_position);
}

static void write_instruction(struct buffer *out, struct instruction each, struct jumping from) {
    struct reader *in = &each.operands;
    uint8_t opcode = each.opcode;
    buffer_byte(out, opcode);
    if ((opcode >= OP_IFEQ && opcode <= OP_JSR) || (opcode >= OP_IFNULL && opcode <= OP_JSR_W)) {
        move_jump(out, in, reader_left(in), from);
    } else if (opcode == OP_TABLESWITCH || opcode == OP_LOOKUPSWITCH) {
        write_number(out, ALIGNMENT - 1 - each.position % ALIGNMENT, 0);
        move_jump(out, in, 4, from);
        write_rest(out, read_part(in, opcode == OP_TABLESWITCH ? 8 : 4));
        while (reader_left(in) > 0) {
            write_rest(out, read_part(in, opcode == OP_LOOKUPSWITCH ? 4 : 0));
            move_jump(out, in, 4, from);
        }
    } else {
        write_rest(out, *in);
    }
}

static void write_code(struct buffer *out, struct instructions all,
                       const struct insertions *insertions, struct moves *moves) {
    write_snippet(out, insertions->at_entry);
    for (struct instruction each; instructions_next(&all, &each);) {
        struct around added = around(insertions, each);
        size_t position = moved(moves, each.position) + padded_size(added.before);
        write_snippet(out, added.before);
        write_instruction(out, each, (struct jumping){moves, each.position, position});
        write_snippet(out, added.after);
    }
}

bool insert_into(struct buffer *out, const struct class_file *file,
                 const struct class_method *method, const struct insertions *insertions) {
    struct reader sizes = method->code;
    struct reader tables = method->code;
    struct instructions all = instructions_of(&tables);
    struct moves moves = {.old_size = reader_left(&all.in)};
    size_t stack = read_number(&sizes, 2) + SNIPPET_STACK;
    if (method->is_static || stack > UINT16_MAX || moves.old_size > LONGEST_CODE) {
        return false;
    }
    moves.to = memory_map((moves.old_size + 1) * sizeof *moves.to);
    if (moves.to == NULL) {
        return false;
    }
    plan(&moves, all, insertions);
    write_number(out, 2, stack);
    copy_number(out, &sizes, 2);
    write_number(out, 4, moved(&moves, moves.old_size));
    write_code(out, all, insertions, &moves);
    write_moved_tables(out, file, method, tables, &moves);
    memory_unmap(moves.to);
    return !moves.failed;
}

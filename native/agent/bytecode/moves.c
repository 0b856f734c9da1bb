#include "bytecode/moves.h"

enum {
    TYPE_OBJECT = 7,
    TYPE_UNINITIALIZED = 8,
    FRAME_ONE_ITEM = 64,
    FRAME_RESERVED = 128,
    FRAME_ONE_ITEM_EXTENDED = 247,
    FRAME_SAME_EXTENDED = 251, // Those below it drop locals, and those above add some.
    FRAME_FULL = 255,
};

static void move_types(struct buffer *out, struct reader *in, size_t count, struct moves *moves) {
    for (; count > 0; count--) {
        uint32_t tag = copy_number(out, in, 1);
        if (tag == TYPE_OBJECT) {
            copy_number(out, in, 2);
        } else if (tag == TYPE_UNINITIALIZED) {
            write_number(out, 2, moved(moves, read_number(in, 2)));
        }
    }
}

static int count_arguments(struct reader descriptor) {
    int count = 0;
    bool is_in_name = false;
    read_number(&descriptor, 1);
    for (uint32_t letter; (letter = read_number(&descriptor, 1)) != 0;) {
        if (letter == ')' && !is_in_name) {
            break;
        }
        is_in_name = is_in_name ? letter != ';' : letter == 'L';
        count += !is_in_name && letter != '[';
    }
    return count;
}

// Gives the new number of locals, or 0 if the first is no longer `this`.
static int move_frame_content(struct buffer *out, struct reader *in, uint32_t kind, int locals,
                              struct moves *moves) {
    if (kind == FRAME_FULL) {
        locals = (int)copy_number(out, in, 2);
        struct reader first = *in;
        move_types(out, in, (size_t)locals, moves);
        move_types(out, in, copy_number(out, in, 2), moves);
        return read_number(&first, 1) == TYPE_OBJECT ? locals : 0;
    }
    if (kind == FRAME_ONE_ITEM_EXTENDED) {
        move_types(out, in, 1, moves);
        return locals;
    }
    int added = (int)kind - FRAME_SAME_EXTENDED;
    move_types(out, in, added > 0 ? (size_t)added : 0, moves);
    return locals + added;
}

// Short forms become long ones, since a distance may no longer fit.
static void move_frames(struct buffer *out, struct reader *in, int locals, struct moves *moves) {
    size_t old_next = 0;
    size_t new_next = 0;
    for (uint32_t left = copy_number(out, in, 2); left > 0; left--) {
        uint32_t kind = read_number(in, 1);
        bool is_short = kind < FRAME_RESERVED;
        size_t position = old_next + (is_short ? kind % FRAME_ONE_ITEM : read_number(in, 2));
        if (is_short) {
            kind = kind < FRAME_ONE_ITEM ? FRAME_SAME_EXTENDED : FRAME_ONE_ITEM_EXTENDED;
        }
        write_number(out, 1, kind);
        write_number(out, 2, moved(moves, position) - new_next);
        old_next = position + 1;
        new_next = moved(moves, position) + 1;
        locals = move_frame_content(out, in, kind, locals, moves);
        moves->failed |= locals < 1 || kind < FRAME_ONE_ITEM_EXTENDED;
    }
}

// The first line and the arguments also cover what was inserted at the entry.
static size_t moved_start(struct moves *moves, size_t position) {
    return position == 0 ? 0 : moved(moves, position);
}

static void move_lines(struct buffer *out, struct reader *in, struct moves *moves) {
    for (uint32_t left = copy_number(out, in, 2); left > 0; left--) {
        write_number(out, 2, moved_start(moves, read_number(in, 2)));
        copy_number(out, in, 2);
    }
}

static void move_variables(struct buffer *out, struct reader *in, struct moves *moves) {
    for (uint32_t left = copy_number(out, in, 2); left > 0; left--) {
        size_t start = read_number(in, 2);
        size_t end = start + read_number(in, 2);
        write_number(out, 2, moved_start(moves, start));
        write_number(out, 2, moved_start(moves, end) - moved_start(moves, start));
        write_rest(out, read_part(in, 6));
    }
}

// False for one that HotSpot does not read, and whose positions would be wrong.
static bool move_attribute(struct buffer *out, const struct class_file *file,
                           const struct class_method *method, uint16_t name, struct reader *in,
                           struct moves *moves) {
    if (class_text_is(file, name, "StackMapTable")) {
        move_frames(out, in, 1 + count_arguments(class_text(file, method->descriptor)), moves);
    } else if (class_text_is(file, name, "LineNumberTable")) {
        move_lines(out, in, moves);
    } else if (class_text_begins(file, name, "LocalVariable")) {
        move_variables(out, in, moves);
    } else {
        return false;
    }
    moves->failed |= in->failed;
    return true;
}

void write_moved_tables(struct buffer *out, const struct class_file *file,
                        const struct class_method *method, struct reader in, struct moves *moves) {
    for (uint32_t left = copy_number(out, &in, 2); left > 0; left--) {
        for (int i = 0; i < 3; i++) { // The start, the end and the handler.
            write_number(out, 2, moved(moves, read_number(&in, 2)));
        }
        copy_number(out, &in, 2);
    }
    size_t count_mark = out->size;
    size_t count = 0;
    for (uint32_t left = copy_number(out, &in, 2); left > 0; left--) {
        size_t mark = out->size;
        uint16_t name = (uint16_t)copy_number(out, &in, 2);
        struct reader content = read_part(&in, copy_number(out, &in, 4));
        if (move_attribute(out, file, method, name, &content, moves)) {
            write_number_at(out, mark + 2, 4, out->size - mark - 6);
            count++;
        } else {
            out->size = mark;
        }
    }
    write_number_at(out, count_mark, 2, count);
    moves->failed |= in.failed;
}

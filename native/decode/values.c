// Decodes strings, arrays and structs, and finds the values in a checkpoint's pools.
#include "values.h"

enum string_encoding {
    STRING_NULL,
    STRING_EMPTY,
    STRING_POOLED,
    STRING_UTF8,
    STRING_CHARS,
    STRING_LATIN1
};

const struct jfr_type *search_type(const struct jfr_schema *schema, uint64_t id) {
    uint32_t low = 0;
    uint32_t high = schema->type_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (schema->types[middle].id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < schema->type_count && schema->types[low].id == id ? &schema->types[low] : NULL;
}

static void read_string(const struct value_reader *reader, struct cursor *cursor) {
    uint64_t encoding = cursor_big_endian(cursor, 1);
    tape_put(reader->tape, encoding);
    if (encoding == STRING_POOLED) {
        tape_put(reader->tape, cursor_varint(cursor));
    } else if (encoding == STRING_UTF8 || encoding == STRING_LATIN1) {
        uint64_t length = cursor_length(cursor);
        tape_put(reader->tape, length);
        tape_put(reader->tape, (uint64_t)(cursor->at - reader->origin));
        cursor->at += length;
    } else if (encoding == STRING_CHARS) {
        uint64_t length = cursor_length(cursor);
        tape_put(reader->tape, length);
        for (; length > 0; length--) {
            tape_put(reader->tape, (uint16_t)cursor_small_varint(cursor));
        }
    } else if (encoding != STRING_NULL && encoding != STRING_EMPTY) {
        cursor_fail(cursor);
    }
}

// NOLINTBEGIN(misc-no-recursion): types nest, to a depth of at most JFR_MAX_NESTING.
void read_field(const struct value_reader *reader, const struct jfr_field *field,
                struct cursor *cursor, unsigned depth) {
    uint64_t count = 1;
    if (field->array) {
        count = cursor_length(cursor);
        tape_put(reader->tape, count);
        bool may_skip = count > 0 && reader->tape == NULL && depth < JFR_MAX_NESTING;
        uint32_t width = may_skip ? varints_in(reader->schema, field) : 0;
        if (width > 0) {
            cursor_skip_varints(cursor, count * width);
            return;
        }
    }
    for (; count > 0 && !cursor->failed; count--) {
        if (field->kind < JFR_STRING) {
            tape_put(reader->tape, read_number(field->kind, cursor));
        } else if (field->kind == JFR_STRING) {
            read_string(reader, cursor);
        } else {
            // An empty struct takes no bytes, so nothing would bound the work on many of them.
            const struct jfr_type *type = &reader->schema->types[field->type];
            if (depth >= JFR_MAX_NESTING || (depth > 0 && type->field_count == 0)) {
                cursor_fail(cursor);
            } else {
                read_fields(reader, type, cursor, depth + 1);
            }
        }
    }
}

void read_fields(const struct value_reader *reader, const struct jfr_type *type,
                 struct cursor *cursor, unsigned depth) {
    const struct jfr_field *fields = &reader->schema->fields[type->first_field];
    for (uint32_t i = 0; i < type->field_count && !cursor->failed; i++) {
        read_field(reader, &fields[i], cursor, depth);
    }
}
// NOLINTEND(misc-no-recursion)

bool jfr_decode_value(const struct jfr_schema *schema, const struct jfr_field *field,
                      const uint8_t *bytes, uint64_t size, uint64_t offset, struct jfr_tape *tape) {
    if (offset > size) {
        return false;
    }
    struct cursor cursor = {bytes + offset, bytes + size, false};
    read_field(&(struct value_reader){schema, bytes, tape}, field, &cursor, 0);
    return !cursor.failed;
}

bool jfr_index_pools(const struct jfr_schema *schema, const uint8_t *bytes, uint64_t size,
                     struct jfr_tape *tape) {
    enum {
        NUMBERS_BEFORE_PURPOSE = 5
    }; // size, type id, start, duration and delta
    const struct value_reader checker = {schema, bytes, NULL};
    struct cursor cursor = {bytes, bytes + size, false};
    for (int i = 0; i < NUMBERS_BEFORE_PURPOSE; i++) {
        cursor_varint(&cursor);
    }
    cursor_big_endian(&cursor, 1);
    for (uint64_t pools = cursor_length(&cursor); pools > 0 && !cursor.failed; pools--) {
        const struct jfr_type *type = find_type(schema, cursor_varint(&cursor));
        uint64_t count = cursor_length(&cursor);
        if (count == 0) {
            continue;
        }
        if (!type) {
            return false;
        }
        tape_put(tape, (uint64_t)(type - schema->types));
        tape_put(tape, count);
        for (; count > 0 && !cursor.failed; count--) {
            tape_put(tape, cursor_varint(&cursor));
            tape_put(tape, (uint64_t)(cursor.at - bytes));
            read_fields(&checker, type, &cursor, 1);
            tape_put(tape, (uint64_t)(cursor.at - bytes));
        }
    }
    return !cursor.failed && cursor.at == cursor.end;
}

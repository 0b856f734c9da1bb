// Decodes one value of any type. Shared by the walks over events and the index of pools.
#pragma once

#include "cursor.h"
#include "decode.h"

struct value_reader {
    const struct jfr_schema *schema;
    const uint8_t *origin; // the offsets of strings count from here
    struct jfr_tape *tape; // NULL to check and skip only
};

void read_field(const struct value_reader *reader, const struct jfr_field *field,
                struct cursor *cursor, unsigned depth);
void read_fields(const struct value_reader *reader, const struct jfr_type *type,
                 struct cursor *cursor, unsigned depth);
const struct jfr_type *search_type(const struct jfr_schema *schema, uint64_t id);

ALWAYS_INLINE const struct jfr_type *find_type(const struct jfr_schema *schema, uint64_t id) {
    if (LIKELY(id < JFR_DIRECT_IDS)) {
        return schema->direct[id] ? &schema->types[schema->direct[id] - 1] : NULL;
    }
    return search_type(schema, id);
}

ALWAYS_INLINE void tape_put(struct jfr_tape *tape, uint64_t value) {
    if (tape) {
        if (tape->count < tape->capacity) {
            tape->values[tape->count] = (int64_t)value;
        }
        tape->count++;
    }
}

ALWAYS_INLINE bool is_number(const struct jfr_field *field) {
    return !field->array && field->kind < JFR_STRING;
}

// The number of fields of a struct that has only varints, as a frame has. Otherwise 0.
ALWAYS_INLINE uint32_t varints_in(const struct jfr_schema *schema, const struct jfr_field *field) {
    if (field->kind != JFR_STRUCT) {
        return 0;
    }
    const struct jfr_type *type = &schema->types[field->type];
    const struct jfr_field *fields = &schema->fields[type->first_field];
    for (uint32_t i = 0; i < type->field_count; i++) {
        if (fields[i].array || fields[i].kind > JFR_CHAR) {
            return 0;
        }
    }
    return type->field_count;
}

// Signed kinds are extended to 64 bits, and a float becomes the bits of a double.
ALWAYS_INLINE uint64_t read_number(uint8_t kind, struct cursor *cursor) {
    if (LIKELY(kind <= JFR_LONG)) {
        return cursor_varint(cursor);
    }
    switch (kind) {
    case JFR_INT:
        return (uint64_t)(int32_t)cursor_varint(cursor);
    case JFR_SHORT:
        return (uint64_t)(int16_t)cursor_varint(cursor);
    case JFR_CHAR:
        return (uint16_t)cursor_varint(cursor);
    case JFR_BYTE:
        return (uint64_t)(int8_t)cursor_big_endian(cursor, 1);
    case JFR_BOOLEAN:
        return cursor_big_endian(cursor, 1) != 0;
    case JFR_FLOAT: {
        union {
            uint32_t bits;
            float value;
        } narrow = {.bits = (uint32_t)cursor_big_endian(cursor, sizeof(float))};
        union {
            double value;
            uint64_t bits;
        } wide = {.value = (double)narrow.value};
        return wide.bits;
    }
    default:
        return cursor_big_endian(cursor, sizeof(double));
    }
}

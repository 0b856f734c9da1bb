#include "stack_table.h"

#include "values.h"

// Leaves the number of each among `stored_frames` in `numbers`.
static bool read_frames(struct jfr_stack_table *table, const struct value_reader *skipper,
                        struct jfr_field frame, struct cursor *cursor) {
    frame.array = false;
    uint32_t width = varints_in(table->schema, &frame);
    for (uint64_t count = cursor_length(cursor); count > 0; count--) {
        const uint8_t *start = cursor->at;
        if (width > 0) {
            cursor_skip_varints(cursor, width);
        } else {
            read_field(skipper, &frame, cursor, 1);
        }
        int64_t number = jfr_intern(&table->stored_frames, start, (size_t)(cursor->at - start));
        if (number < 0 || !list_add_32(&table->numbers, (uint32_t)number)) {
            return false;
        }
    }
    return true;
}

int64_t jfr_stack_read(struct jfr_stack_table *table, const uint8_t *bytes, size_t size) {
    const struct jfr_type *type = &table->schema->types[table->stack_type];
    const struct jfr_field *fields = &table->schema->fields[type->first_field];
    const struct value_reader skipper = {table->schema, bytes, NULL};
    struct cursor cursor = {bytes, bytes + size, false};
    bool is_truncated = false;
    table->numbers.count = 0;
    for (uint32_t index = 0; index < type->field_count; index++) {
        if (index == table->truncated_field) {
            is_truncated = read_number(JFR_BOOLEAN, &cursor);
        } else if (index != table->frames_field) {
            read_field(&skipper, &fields[index], &cursor, 1);
        } else if (!read_frames(table, &skipper, fields[index], &cursor)) {
            return JFR_STACK_NO_MEMORY;
        }
    }
    if (table->names.count < table->stored_frames.ends.count) {
        return JFR_STACK_NEEDS_NAMES;
    }
    size_t count = table->numbers.count;
    if (!jfr_list_reserve(&table->kins, sizeof(uint32_t), count)) {
        return JFR_STACK_NO_MEMORY;
    }
    const struct jfr_frame_name *names = table->names.items;
    uint32_t *numbers = table->numbers.items, *kins = table->kins.items;
    for (size_t index = 0; index < count; index++) {
        kins[index] = names[numbers[index]].kin;
        numbers[index] = names[numbers[index]].number;
    }
    int64_t stack = jfr_stack_add(table, numbers, kins, count);
    return stack < 0 ? stack : 2 * stack + is_truncated;
}

static void append(struct jfr_list *list, const void *items, size_t item_size, size_t count) {
    if (count > 0) {
        memcpy((char *)list->items + list->count * item_size, items, count * item_size);
        list->count += count;
    }
}

int64_t jfr_stack_add(struct jfr_stack_table *table, const uint32_t *numbers, const uint32_t *kins,
                      size_t count) {
    if (!jfr_list_reserve(&table->frames, sizeof *numbers, count)) {
        return JFR_STACK_NO_MEMORY;
    }
    size_t known = table->stacks.ends.count;
    int64_t stack = jfr_intern(&table->stacks, kins, count * sizeof *kins);
    if (table->stacks.ends.count > known) {
        append(&table->frames, numbers, sizeof *numbers, count);
    }
    return stack;
}

bool jfr_stack_add_names(struct jfr_stack_table *table, const struct jfr_frame_name *names,
                         size_t count) {
    if (!jfr_list_reserve(&table->names, sizeof *names, count)) {
        return false;
    }
    append(&table->names, names, sizeof *names, count);
    return true;
}

void jfr_stack_forget(struct jfr_stack_table *table) {
    jfr_interner_clear(&table->stacks);
    jfr_list_free(&table->frames);
}

void jfr_stack_leave_chunk(struct jfr_stack_table *table) {
    jfr_interner_clear(&table->stored_frames);
    jfr_list_free(&table->names);
    table->schema = NULL;
}

void jfr_stack_table_clear(struct jfr_stack_table *table) {
    jfr_stack_leave_chunk(table);
    jfr_stack_forget(table);
    jfr_list_free(&table->numbers);
    jfr_list_free(&table->kins);
}

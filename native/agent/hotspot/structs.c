#include "hotspot/structs.h"

#include "hotspot/library.h"
#include "hotspot/load.h"

#include <stdio.h>
#include <string.h>

// Each member is the address of an exported variable. They are read at each use, since libjvm's
// constructors may not have run when they are located.
struct table {
    uintptr_t rows, stride;
    uintptr_t name, field_name, field_type, value, address; // These hold offsets within a row.
};

static struct table fields, types, ints, longs;
static uintptr_t library_start, library_end;

// Until it is relocated, the library's pointers lead elsewhere.
static uintptr_t pointer_at(uintptr_t address) {
    uintptr_t pointer = load_word(address);
    return pointer >= library_start && pointer < library_end ? pointer : 0;
}

static const char *text_in(uintptr_t row, uintptr_t column) {
    return (const char *)pointer_at(row + load_word(column));
}

// What follows `prefix` in `text`, or NULL.
static const char *after(const char *text, const char *prefix) {
    if (!text || !prefix) {
        return NULL;
    }
    for (; *prefix; text++, prefix++) {
        if (*text != *prefix) {
            return NULL;
        }
    }
    return text;
}

static uintptr_t find_first_name(const struct table *table, const char *names) {
    uintptr_t row = table->rows ? pointer_at(table->rows) : 0;
    uintptr_t stride = row ? load_word(table->stride) : 0;
    for (; stride && text_in(row, table->name); row += stride) {
        const char *rest = after(names, text_in(row, table->name));
        if (rest && table->field_name) {
            rest = after(after(rest, "::"), text_in(row, table->field_name));
        }
        if (rest && (*rest == '\0' || *rest == '|')) {
            return row;
        }
    }
    return 0;
}

static uintptr_t find_row(const struct table *table, const char *names) {
    for (;;) {
        uintptr_t row = find_first_name(table, names);
        const char *bar = strchr(names, '|');
        if (row || !bar) {
            return row;
        }
        names = bar + 1;
    }
}

static int32_t small_value(const struct table *table, const char *names) {
    uintptr_t row = find_row(table, names);
    return row ? load_i32(row + load_word(table->value)) : VM_ABSENT;
}

int32_t vm_field_offset(const char *names) {
    return small_value(&fields, names);
}

uintptr_t vm_static_field(const char *names) {
    uintptr_t row = find_row(&fields, names);
    return row ? pointer_at(row + load_word(fields.address)) : 0;
}

bool vm_field_is(const char *names, const char *type) {
    uintptr_t row = find_row(&fields, names);
    const char *its_type = row ? text_in(row, fields.field_type) : NULL;
    return its_type && strcmp(its_type, type) == 0;
}

int32_t vm_type_size(const char *names) {
    return small_value(&types, names);
}

int64_t vm_constant(const char *names, int64_t fallback) {
    uintptr_t row = find_row(&ints, names);
    if (row) {
        return load_i32(row + load_word(ints.value));
    }
    row = find_row(&longs, names);
    return row ? (int64_t)load_word(row + load_word(longs.value)) : fallback;
}

uintptr_t vm_flag(const char *name) {
    uintptr_t flags = vm_static_field("JVMFlag::flags|Flag::flags");
    uintptr_t count = vm_static_field("JVMFlag::numFlags|Flag::numFlags");
    int32_t size = vm_type_size("JVMFlag|Flag");
    int32_t name_at = vm_field_offset("JVMFlag::_name|Flag::_name");
    int32_t value_at = vm_field_offset("JVMFlag::_addr|Flag::_addr");
    if (!flags || !count || size <= 0 || name_at < 0 || value_at < 0) {
        return 0;
    }
    uintptr_t flag = pointer_at(flags);
    for (size_t i = 0; flag && i < load_word(count); i++, flag += size) {
        const char *its_name = (const char *)pointer_at(flag + name_at);
        if (its_name && strcmp(its_name, name) == 0) {
            return pointer_at(flag + value_at);
        }
    }
    return 0;
}

bool vm_flag_is_on(const char *name) {
    uintptr_t value = vm_flag(name);
    return value && load_u8(value);
}

static uintptr_t exported(const struct jvm_library *library, const char *table, const char *part) {
    char name[80];
    (void)snprintf(name, sizeof name, "gHotSpotVM%s%s", table, part);
    return jvm_library_symbol(library, name);
}

static bool locate_table(struct table *table, const struct jvm_library *library, const char *kind,
                         const char *name_column, const char *value_column) {
    table->stride = exported(library, kind, "EntryArrayStride");
    table->name = exported(library, kind, name_column);
    table->value = exported(library, kind, value_column);
    table->rows = table->stride && table->name && table->value ? exported(library, kind, "s") : 0;
    return table->rows != 0;
}

bool vm_structs_locate(const struct jvm_library *library) {
    library_start = library->start;
    library_end = library->end;
    fields.field_name = exported(library, "Struct", "EntryFieldNameOffset");
    fields.address = exported(library, "Struct", "EntryAddressOffset");
    fields.field_type = exported(library, "Struct", "EntryTypeStringOffset");
    return fields.field_name && fields.field_type && fields.address &&
           locate_table(&fields, library, "Struct", "EntryTypeNameOffset", "EntryOffsetOffset") &&
           locate_table(&types, library, "Type", "EntryTypeNameOffset", "EntrySizeOffset") &&
           locate_table(&ints, library, "IntConstant", "EntryNameOffset", "EntryValueOffset") &&
           locate_table(&longs, library, "LongConstant", "EntryNameOffset", "EntryValueOffset");
}

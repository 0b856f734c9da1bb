#include "hotspot/fields.h"

#include "hotspot/heap.h"
#include "hotspot/load.h"
#include "hotspot/metadata.h"
#include "hotspot/stream.h"
#include "hotspot/structs.h"

enum {
    SUPERCLASS_LIMIT = 64
};

// Before JDK 21 a field is a row of 16-bit numbers.
static int32_t find_in_rows(uintptr_t klass, uintptr_t pool, const char *name) {
    int32_t rows_at = vm_field_offset("InstanceKlass::_fields");
    int32_t count_at = vm_field_offset("InstanceKlass::_java_fields_count");
    int32_t data_at = vm_field_offset("Array<u2>::_data");
    int64_t row_size = 2 * vm_constant("FieldInfo::field_slots", VM_ABSENT);
    int64_t name_at = 2 * vm_constant("FieldInfo::name_index_offset", VM_ABSENT);
    int64_t packed_at = 2 * vm_constant("FieldInfo::low_packed_offset", VM_ABSENT);
    int64_t tag_bits = vm_constant("FIELDINFO_TAG_SIZE", VM_ABSENT);
    if ((rows_at | count_at | data_at | row_size | name_at | packed_at | tag_bits) < 0 ||
        !metadata_readable(klass + count_at, sizeof(uint16_t))) {
        return VM_ABSENT;
    }
    uintptr_t row = metadata_pointer(klass + rows_at) + data_at;
    for (int count = load_u16(klass + count_at); count && metadata_readable(row, row_size);
         count--, row += row_size) {
        if (text_equals(pool_text(pool, load_u16(row + name_at)), name)) {
            return (int32_t)(load_u32(row + packed_at) >> tag_bits);
        }
    }
    return VM_ABSENT;
}

static uint32_t optional_flag(const char *name) {
    int64_t position = vm_constant(name, VM_ABSENT);
    return position == VM_ABSENT ? 0 : 1U << position;
}

// From JDK 21 it is five compressed numbers, and one more for each of some flags that it has.
static int32_t find_in_stream(uintptr_t array, uintptr_t pool, const char *name) {
    int32_t data_at = vm_field_offset("Array<u1>::_data");
    int64_t initialized = vm_constant("FieldInfo::FieldFlags::_ff_initialized", VM_ABSENT);
    int64_t generic = vm_constant("FieldInfo::FieldFlags::_ff_generic", VM_ABSENT);
    int64_t contended = vm_constant("FieldInfo::FieldFlags::_ff_contended", VM_ABSENT);
    if ((data_at | initialized | generic | contended) < 0 || !metadata_readable(array, data_at) ||
        !metadata_readable(array + data_at, load_u32(array))) {
        return VM_ABSENT;
    }
    uint32_t adds_a_number = 1U << initialized | 1U << generic | 1U << contended;
    adds_a_number |= optional_flag("FieldInfo::FieldFlags::_ff_flat") |
                     optional_flag("FieldInfo::FieldFlags::_ff_null_marker");
    struct stream stream = {array + data_at, array + data_at + load_u32(array), false};
    uint32_t count = stream_unsigned(&stream);
    stream_unsigned(&stream); // How many of the JVM's own fields follow these.
    for (; count && !stream.overran; count--) {
        uint32_t name_index = stream_unsigned(&stream);
        stream_unsigned(&stream); // Its type.
        uint32_t offset = stream_unsigned(&stream);
        stream_unsigned(&stream); // Its modifiers.
        for (int n = __builtin_popcount(stream_unsigned(&stream) & adds_a_number); n; n--) {
            stream_unsigned(&stream);
        }
        if (!stream.overran && text_equals(pool_text(pool, name_index), name)) {
            return (int32_t)offset;
        }
    }
    return VM_ABSENT;
}

static uintptr_t find_ancestor(uintptr_t klass, const char *name) {
    int32_t super_at = vm_field_offset("Klass::_super");
    for (int i = 0; klass && super_at != VM_ABSENT && i < SUPERCLASS_LIMIT; i++) {
        if (text_equals(klass_name(klass), name)) {
            return klass;
        }
        klass = metadata_pointer(klass + super_at);
    }
    return 0;
}

int32_t java_field_in(uintptr_t klass, const char *name) {
    int32_t pool_at = vm_field_offset("InstanceKlass::_constants");
    if (pool_at == VM_ABSENT) {
        return VM_ABSENT;
    }
    uintptr_t pool = metadata_pointer(klass + pool_at);
    int32_t stream_at = vm_field_offset("InstanceKlass::_fieldinfo_stream");
    return stream_at == VM_ABSENT ? find_in_rows(klass, pool, name)
                                  : find_in_stream(metadata_pointer(klass + stream_at), pool, name);
}

int32_t java_field_offset(struct java_field *field, struct heap_visit *visit, uintptr_t object) {
    int32_t offset = atomic_load_explicit(&field->offset, memory_order_relaxed);
    if (offset) {
        return offset;
    }
    uintptr_t klass = find_ancestor(heap_klass(visit, object), field->class_name);
    if (!klass) {
        return VM_ABSENT;
    }
    offset = java_field_in(klass, field->name);
    atomic_store_explicit(&field->offset, offset, memory_order_relaxed);
    return offset;
}

uintptr_t java_field_follow(struct java_field *field, struct heap_visit *visit, uintptr_t object) {
    return heap_reference(visit, object, java_field_offset(field, visit, object));
}

// The offsets of Java fields, by name. Any thread, inside a hook, once vm_is_ready.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

// A field of a class that is never unloaded. Declare it static, with the two names.
struct java_field {
    const char *class_name, *name;
    atomic_int offset; // 0 until it has been looked for.
};

struct heap_visit;

// Of a field that `klass` declares, or VM_ABSENT. That of a static one is within the class's
// mirror.
int32_t java_field_in(uintptr_t klass, const char *name);

// `object` is an instance of the field's class, and is looked at only until the offset is known.
// VM_ABSENT when it is not, or when the class has no such field.
int32_t java_field_offset(struct java_field *field, struct heap_visit *visit, uintptr_t object);
// The object that a field of `object` refers to, as heap_reference gives it.
uintptr_t java_field_follow(struct java_field *field, struct heap_visit *visit, uintptr_t object);

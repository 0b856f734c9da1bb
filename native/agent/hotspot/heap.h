// Reads objects on the Java heap without the JVM's help. Inside a hook, once vm_is_ready.
//
// A collector may move objects while the calling thread is in native code. So each read is a
// probed copy, and what was copied counts only if heap_visit_holds afterwards.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct heap_visit {
    uint64_t stamp;
    uint32_t collections;
    bool began_in_collection;
    bool failed;
    // ZGC has not updated some reference that was followed. It led to the object, or to where the
    // object was before it moved.
    bool in_doubt;
};

// For vm_discover.
void heap_read_layout(void);

struct heap_visit heap_visit_begin(void);
// Whether a collection ran at any time during the visit.
bool heap_visit_was_disturbed(const struct heap_visit *visit);
bool heap_visit_holds(const struct heap_visit *visit);

// After a failure, these all give 0. A null object or an offset of VM_ABSENT is a failure.
bool heap_copy(struct heap_visit *visit, void *out, uintptr_t object, int64_t offset, size_t size);
int32_t heap_int(struct heap_visit *visit, uintptr_t object, int32_t offset);
uintptr_t heap_reference(struct heap_visit *visit, uintptr_t object, int32_t offset);
// The class, once the visit is known to hold up to here.
uintptr_t heap_klass(struct heap_visit *visit, uintptr_t object);
// The java.lang.Thread of a JavaThread.
uintptr_t heap_thread_object(struct heap_visit *visit, uintptr_t thread);

// The java.lang.Class of a class that cannot be unloaded meanwhile.
uintptr_t heap_mirror(struct heap_visit *visit, uintptr_t klass);
// The bytes of a reference in an object.
int32_t heap_reference_size(void);

// Checks the heap's bounds against an object that has proved to be one.
void heap_check_bounds(uintptr_t object);

struct heap_array {
    int32_t length;
    int32_t offset; // Of the first element.
    int32_t element_size;
};

// Zeroed unless it is an array of a primitive type.
struct heap_array heap_primitive_array(struct heap_visit *visit, uintptr_t array);
// The size of an instance of `klass`, which extends Object directly, without anything that follows
// its fields; or VM_ABSENT.
int32_t heap_instance_size(uintptr_t klass);

// Reads a thread's java.lang.Thread.
#include "hotspot/hotspot.h"

#include "hotspot/check.h"
#include "hotspot/fields.h"
#include "hotspot/heap.h"
#include "hotspot/java_string.h"
#include "hotspot/metadata.h"
#include "hotspot/structs.h"

#include <string.h>

enum {
    OS_NAME_LENGTH = 15,
    SHORTENED_HEAD = 7,
    SHORTENED_TAIL = 6
};

static struct java_field thread_name = {"java/lang/Thread", "name", 0};
static struct java_field thread_id = {"java/lang/Thread", "tid", 0};
static struct java_field thread_address = {"java/lang/Thread", "eetop", 0};

static int64_t long_field(struct java_field *field, struct heap_visit *visit, uintptr_t object) {
    int64_t value;
    heap_copy(visit, &value, object, java_field_offset(field, visit, object), sizeof value);
    return value;
}

// From JDK 26 a long name loses its middle, as in "Signal ..atcher".
static bool is_shortened_to(const struct java_string *name, const char *os_name) {
    return name->length > OS_NAME_LENGTH && strlen(os_name) == OS_NAME_LENGTH &&
           memcmp(os_name, name->bytes, SHORTENED_HEAD) == 0 &&
           memcmp(os_name + OS_NAME_LENGTH - SHORTENED_TAIL,
                  name->bytes + name->length - SHORTENED_TAIL, SHORTENED_TAIL) == 0;
}

// The JVM gives what fits of the name to the kernel, for all threads but the first.
static bool agrees_with_kernel(const struct java_string *name, const char *os_name) {
    struct text start = {(const char *)name->bytes,
                         name->length < OS_NAME_LENGTH ? name->length : OS_NAME_LENGTH};
    return text_equals(start, os_name) || is_shortened_to(name, os_name) ||
           text_equals(start, "main");
}

static enum identity_result failure(const struct heap_visit *visit) {
    return heap_visit_was_disturbed(visit) ? IDENTITY_NOT_YET : IDENTITY_UNREADABLE;
}

enum identity_result java_identity_read(struct java_identity *identity, uintptr_t thread,
                                        const char *os_name) {
    struct heap_visit visit = heap_visit_begin();
    uintptr_t object = heap_thread_object(&visit, thread);
    if (!object && !visit.failed) {
        return IDENTITY_NOT_YET;
    }
    // The object points back to the JVM's record, except while the thread starts and ends.
    uintptr_t address = (uintptr_t)long_field(&thread_address, &visit, object);
    if ((address || visit.failed) && !visit.in_doubt && !heap_visit_was_disturbed(&visit)) {
        vm_check_until_passed(CHECK_THREAD_OBJECT, address == thread);
    }
    if (address != thread) {
        return failure(&visit);
    }
    heap_check_bounds(object);
    int64_t id = long_field(&thread_id, &visit, object);
    object = java_field_follow(&thread_name, &visit, object);
    if (!heap_visit_holds(&visit)) {
        return failure(&visit);
    }
    if (!id || !object) {
        return IDENTITY_NOT_YET;
    }
    identity->id = id;
    struct java_string name;
    if (!java_string_read(&name, &visit, object, STRING_START) || !heap_visit_holds(&visit) ||
        (visit.in_doubt && !agrees_with_kernel(&name, os_name))) {
        return failure(&visit);
    }
    identity->name = constants_symbol((const char *)name.bytes, name.length);
    return IDENTITY_READ;
}

// Only a thread itself may look its fields up, since its class could be unloaded once it ends.
static bool knows_fields(void) {
    return thread_address.offset > 0 && thread_name.offset > 0;
}

bool java_thread_name(uintptr_t thread, char *name, size_t size) {
    if (!vm_is_ready() || !knows_fields()) {
        return false;
    }
    struct heap_visit visit = heap_visit_begin();
    uintptr_t object = heap_thread_object(&visit, thread);
    bool is_that = (uintptr_t)long_field(&thread_address, &visit, object) == thread;
    object = java_field_follow(&thread_name, &visit, object);
    struct java_string string;
    if (!is_that || visit.in_doubt || !java_string_read(&string, &visit, object, STRING_START) ||
        visit.in_doubt || !heap_visit_holds(&visit)) {
        return false;
    }
    size_t length = string.length < size ? string.length : size - 1;
    memcpy(name, string.bytes, length);
    name[length] = '\0';
    return true;
}

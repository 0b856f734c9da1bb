// Reads the calling thread's java.lang.Thread.
#include "hotspot/hotspot.h"

#include "base/utf8.h"
#include "hotspot/check.h"
#include "hotspot/fields.h"
#include "hotspot/heap.h"
#include "hotspot/metadata.h"
#include "hotspot/structs.h"

#include <string.h>

enum {
    NAME_CHARACTERS = 256,
    OS_NAME_LENGTH = 15,
    SHORTENED_HEAD = 7,
    SHORTENED_TAIL = 6,
    CODER_UTF16 = 1,
    BYTES_PER_CHARACTER = 3
};

static struct java_field thread_name = {"java/lang/Thread", "name", 0};
static struct java_field thread_id = {"java/lang/Thread", "tid", 0};
static struct java_field thread_address = {"java/lang/Thread", "eetop", 0};
static struct java_field string_value = {"java/lang/String", "value", 0};
static struct java_field string_coder = {"java/lang/String", "coder", 0};

// In the JVM's modified UTF-8, where each half of a surrogate pair stands alone.
struct name {
    uint8_t bytes[NAME_CHARACTERS * BYTES_PER_CHARACTER + UTF8_MAX_SIZE];
    size_t length;
};

static int64_t long_field(struct java_field *field, struct heap_visit *visit, uintptr_t object) {
    int64_t value;
    heap_copy(visit, &value, object, java_field_offset(field, visit, object), sizeof value);
    return value;
}

// Since JDK 9 a string is bytes, one or two for each character. Before, it is a char[], and in
// early JDK 8 a thread's name is that array itself.
static bool read_string(struct name *name, struct heap_visit *visit, uintptr_t object) {
    uint8_t coder = 0;
    if (text_equals(klass_name(heap_klass(visit, object)), "java/lang/String")) {
        int32_t coder_at = java_field_offset(&string_coder, visit, object);
        if (coder_at != VM_ABSENT) {
            heap_copy(visit, &coder, object, coder_at, sizeof coder);
        }
        object = java_field_follow(&string_value, visit, object);
    }
    struct heap_array array = heap_primitive_array(visit, object);
    if (array.element_size == 0 || array.element_size > 2 || array.length < 0) {
        return false;
    }
    size_t width = coder == CODER_UTF16 ? 2 : (size_t)array.element_size;
    size_t count = (size_t)array.length * array.element_size / width;
    count = count < NAME_CHARACTERS ? count : NAME_CHARACTERS;
    uint8_t units[NAME_CHARACTERS * 2];
    if (count && !heap_copy(visit, units, object, array.offset, count * width)) {
        return false;
    }
    name->length = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t character = width == 2 ? units[2 * i] | units[2 * i + 1] << 8 : units[i];
        name->length += utf8_encode(character, name->bytes + name->length);
    }
    return true;
}

// From JDK 26 a long name loses its middle, as in "Signal ..atcher".
static bool is_shortened_to(const struct name *name, const char *os_name) {
    return name->length > OS_NAME_LENGTH && strlen(os_name) == OS_NAME_LENGTH &&
           memcmp(os_name, name->bytes, SHORTENED_HEAD) == 0 &&
           memcmp(os_name + OS_NAME_LENGTH - SHORTENED_TAIL,
                  name->bytes + name->length - SHORTENED_TAIL, SHORTENED_TAIL) == 0;
}

// The JVM gives what fits of the name to the kernel, for all threads but the first.
static bool agrees_with_kernel(const struct name *name, const char *os_name) {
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
    struct name name;
    if (!read_string(&name, &visit, object) || !heap_visit_holds(&visit) ||
        (visit.in_doubt && !agrees_with_kernel(&name, os_name))) {
        return failure(&visit);
    }
    identity->name = constants_symbol((const char *)name.bytes, name.length);
    return IDENTITY_READ;
}

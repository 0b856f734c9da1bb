#include "hotspot/java_string.h"

#include "hotspot/fields.h"
#include "hotspot/metadata.h"
#include "hotspot/structs.h"

enum {
    CODER_UTF16 = 1
};

static struct java_field string_value = {"java/lang/String", "value", 0};
static struct java_field string_coder = {"java/lang/String", "coder", 0};

// Since JDK 9 a string is bytes, one or two for each character. Before, it is a char[], and in
// early JDK 8 a thread's name is that array itself.
bool java_string_read(struct java_string *string, struct heap_visit *visit, uintptr_t object,
                      enum string_part kept) {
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
    size_t whole = (size_t)array.length * array.element_size / width;
    size_t count = whole < STRING_CHARACTERS ? whole : STRING_CHARACTERS;
    int64_t offset = array.offset + (int64_t)(kept == STRING_END ? (whole - count) * width : 0);
    uint8_t units[STRING_CHARACTERS * 2];
    if (count && !heap_copy(visit, units, object, offset, count * width)) {
        return false;
    }
    string->length = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t character = width == 2 ? units[2 * i] | units[2 * i + 1] << 8 : units[i];
        string->length += utf8_encode(character, string->bytes + string->length);
    }
    return true;
}

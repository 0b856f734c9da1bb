#include "hotspot/method.h"

#include "base/hash.h"
#include "hotspot/check.h"
#include "hotspot/class_sources.h"
#include "hotspot/layout.h"
#include "hotspot/load.h"
#include "hotspot/stream.h"

#include <string.h>

enum {
    MODIFIER_SUPER = 0x20, // On a class. The same bit on a method is `synchronized`.
    MODIFIER_NATIVE = 0x100,
    LINE_TABLE_END = 0,
    LINE_TABLE_LONG_PAIR = 0xff,
};

static bool read_names(struct method *method, uintptr_t constant_part) {
    uintptr_t pool = load_word(constant_part + layout.const_method.pool);
    uintptr_t klass = metadata_pointer(pool + layout.pool.holder);
    if (!metadata_readable(klass + layout.klass.access_flags, sizeof(uint16_t))) {
        return false;
    }
    method->class_modifiers = load_u16(klass + layout.klass.access_flags) & ~MODIFIER_SUPER;
    method->klass = klass;
    method->class_name = klass_name(klass);
    method->name = pool_text(pool, load_u16(constant_part + layout.const_method.name));
    method->descriptor = pool_text(pool, load_u16(constant_part + layout.const_method.descriptor));
    return method->class_name.length && method->name.length && method->descriptor.length &&
           method->descriptor.bytes[0] == '(';
}

bool method_read(struct method *method, uintptr_t address) {
    uintptr_t constant_part = metadata_pointer(address + layout.method.constant_part);
    if (!metadata_readable(address + layout.method.access_flags, sizeof(uint16_t)) ||
        !metadata_readable(constant_part, layout.const_method.size)) {
        return false;
    }
    method->modifiers = load_u16(address + layout.method.access_flags);
    method->code = constant_part + layout.const_method.size;
    method->code_size = load_u16(constant_part + layout.const_method.code_size);
    method->lines = method->lines_end = method->code + method->code_size;
    if (load_u16(constant_part + layout.const_method.flags) & layout.const_method.has_lines) {
        method->lines_end =
            slot(constant_part, load_u32(constant_part + layout.const_method.words));
        if (method->lines_end <= method->lines ||
            !metadata_readable(method->lines, method->lines_end - method->lines)) {
            return false;
        }
    }
    // Of the methods that can run, exactly the native ones have no bytecode.
    return method_is_native(method) == (method->code_size == 0) &&
           read_names(method, constant_part);
}

bool method_is_native(const struct method *method) {
    return method->modifiers & MODIFIER_NATIVE;
}

// The table holds steps from one (bytecode index, line) to the next, in no order. Ties are broken
// as in a Throwable: the first exact match, or else the last of the nearest.
int32_t method_line(const struct method *method, int32_t bci) {
    struct stream table = {method->lines, method->lines_end, false};
    int64_t start = 0;
    int64_t line = 0;
    int64_t best_start = 0;
    int64_t best_line = -1;
    for (uint8_t step; (step = stream_byte(&table)) != LINE_TABLE_END;) {
        bool is_long = step == LINE_TABLE_LONG_PAIR;
        start += is_long ? stream_signed(&table) : step >> 3;
        line += is_long ? stream_signed(&table) : step & 7;
        if (start < 0 || start >= (int64_t)method->code_size || line < 0 || line > UINT16_MAX) {
            vm_check(CHECK_LINE_TABLE, false);
            return -1;
        }
        if (start == bci) {
            return (int32_t)line;
        }
        if (start < bci && start >= best_start) {
            best_start = start;
            best_line = line;
        }
    }
    return (int32_t)best_line;
}

uint64_t method_frame_hash(const struct method *method, int32_t bci) {
    uint64_t hash = hash_mix(1, (uint64_t)(uint32_t)method_line(method, bci) << 32 | (uint32_t)bci);
    hash = hash_mix(hash, (uint64_t)method->class_modifiers << 16 | method->modifiers);
    hash = hash_bytes(hash, method->class_name.bytes, method->class_name.length);
    hash = hash_bytes(hash, method->name.bytes, method->name.length);
    return hash_bytes(hash, method->descriptor.bytes, method->descriptor.length);
}

// A hidden class has "+0x" and an address after its name, which would make the same code look
// different in each process.
static size_t length_without_address(struct text name) {
    size_t end = name.length;
    while (end > 0 && name.bytes[end - 1] && strchr("0123456789abcdef", name.bytes[end - 1])) {
        end--;
    }
    bool has_address = end > 3 && end < name.length && memcmp(name.bytes + end - 3, "+0x", 3) == 0;
    return has_address ? end - 3 : name.length;
}

static bool contains(struct text text, const char *part) {
    return memmem(text.bytes, text.length, part, strlen(part)) != NULL;
}

// The JVM's own mark is not in the tables of every version, so this goes by the class's name.
static bool is_generated_glue(struct text name) {
    return contains(name, "$$Lambda") ||
           (contains(name, "java/lang/invoke/") &&
            (contains(name, "/LambdaForm$") || contains(name, "$Holder")));
}

constant_ref method_frame(const struct method *method, int32_t bci, enum frame_type type) {
    bool is_glue = is_generated_glue(method->class_name);
    if (!is_glue) {
        class_sources_note(method->klass, method->class_name);
    }
    size_t class_length = length_without_address(method->class_name);
    constant_ref named = constants_method(
        constants_class(method->class_name.bytes, class_length, method->class_modifiers),
        constants_symbol(method->name.bytes, method->name.length),
        constants_symbol(method->descriptor.bytes, method->descriptor.length), method->modifiers,
        is_glue);
    return constants_frame(named, method_line(method, bci), bci, type);
}

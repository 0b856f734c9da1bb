#include "constants/constants.h"

#include "constants/table.h"

#include <string.h>

static constant_ref symbol_of(const char *text) {
    return constants_symbol(text, strlen(text));
}

static constant_ref named(enum constant_kind kind, constant_ref name) {
    return name != NO_CONSTANT ? table_intern(kind, &name, sizeof name) : NO_CONSTANT;
}

constant_ref constants_symbol(const char *text, size_t length) {
    return table_intern(KIND_SYMBOL, text, length);
}

constant_ref constants_mangled_symbol(const char *text, size_t length) {
    return table_intern(KIND_MANGLED_SYMBOL, text, length);
}

constant_ref constants_class(const char *name, size_t length, uint32_t modifiers) {
    struct class_content content = {constants_symbol(name, length), NO_CONSTANT, modifiers};
    const char *slash = memrchr(name, '/', length);
    if (slash != NULL) {
        content.package = named(KIND_PACKAGE, constants_symbol(name, (size_t)(slash - name)));
    }
    return content.name ? table_intern(KIND_CLASS, &content, sizeof content) : NO_CONSTANT;
}

constant_ref constants_library(const char *path, const char *build_id, uintptr_t base) {
    const char *slash = strrchr(path, '/');
    struct library_content content = {
        .name = symbol_of(slash != NULL ? slash + 1 : path),
        .path = symbol_of(path),
        .build_id = symbol_of(build_id),
        .base = base,
    };
    // As the name of a class loader, the build id reaches each frame through any JFR reader.
    content.loader = *build_id != '\0' ? named(KIND_LOADER, content.build_id) : NO_CONSTANT;
    bool whole = content.name && content.path && content.build_id;
    return whole ? table_intern(KIND_LIBRARY, &content, sizeof content) : NO_CONSTANT;
}

constant_ref constants_method(constant_ref type, constant_ref name, constant_ref descriptor,
                              uint32_t modifiers, bool hidden) {
    struct method_content content = {type, name, descriptor, modifiers, hidden};
    bool whole = type && name && descriptor;
    return whole ? table_intern(KIND_METHOD, &content, sizeof content) : NO_CONSTANT;
}

constant_ref constants_function(constant_ref library, constant_ref name) {
    // The JDK's `jfr print` needs a descriptor.
    return constants_method(library, name, symbol_of("()V"), 0, false);
}

constant_ref constants_frame(constant_ref method, int32_t line, int32_t bytecode_index,
                             enum frame_type type) {
    struct frame_content content = {method, line, bytecode_index, type};
    return method ? table_intern(KIND_FRAME, &content, sizeof content) : NO_CONSTANT;
}

constant_ref constants_stack(const constant_ref *frames, size_t count, bool truncated) {
    enum constant_kind kind = truncated ? KIND_TRUNCATED_STACK : KIND_STACK;
    return table_intern(kind, frames, count * sizeof *frames);
}

constant_ref constants_thread(constant_ref os_name, int64_t os_id, constant_ref java_name,
                              int64_t java_id) {
    struct thread_content content = {os_name, java_name, os_id, java_id};
    return table_intern(KIND_THREAD, &content, sizeof content);
}

bool constants_stack_is_truncated(constant_ref stack) {
    return stack != NO_CONSTANT && table_at(stack)->kind == KIND_TRUNCATED_STACK;
}

void constants_retain(constant_ref constant) {
    if (constant != NO_CONSTANT) {
        atomic_fetch_add_explicit(&table_at(constant)->retained, 1, memory_order_relaxed);
    }
}

void constants_release(constant_ref constant) {
    if (constant != NO_CONSTANT) {
        atomic_fetch_sub_explicit(&table_at(constant)->retained, 1, memory_order_relaxed);
    }
}

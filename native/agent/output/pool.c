#include "output/pool.h"

#include "base/clock.h"
#include "base/memory.h"
#include "constants/table.h"
#include "elf/demangle.h"
#include "schema.h"

#include <string.h>

enum {
    CONSTANTS_PER_CHECKPOINT = 1024,
    LONGEST_DEMANGLED = 2048
};

static const uint8_t pooled_types[] = {
    TYPE_STACK_TRACE,  TYPE_METHOD, TYPE_CLASS,  TYPE_PACKAGE,
    TYPE_CLASS_LOADER, TYPE_SYMBOL, TYPE_THREAD,
};

static const uint8_t type_of_kind[KIND_COUNT] = {
    [KIND_SYMBOL] = TYPE_SYMBOL,     [KIND_MANGLED_SYMBOL] = TYPE_SYMBOL,
    [KIND_PACKAGE] = TYPE_PACKAGE,   [KIND_LOADER] = TYPE_CLASS_LOADER,
    [KIND_CLASS] = TYPE_CLASS,       [KIND_LIBRARY] = TYPE_CLASS,
    [KIND_METHOD] = TYPE_METHOD,     [KIND_THREAD] = TYPE_THREAD,
    [KIND_STACK] = TYPE_STACK_TRACE, [KIND_TRUNCATED_STACK] = TYPE_STACK_TRACE,
};

// The names that JMC knows.
static const char *const frame_type_names[] = {
    [FRAME_INTERPRETED] = "Interpreted",
    [FRAME_COMPILED] = "JIT compiled",
    [FRAME_INLINED] = "Inlined",
    [FRAME_NATIVE] = "Native",
    [FRAME_CPP] = "C++",
    [FRAME_KERNEL] = "Kernel",
};

static uint32_t chunk_number;
// Each pool counts by itself, which keeps the keys in events short. None is ever reused.
static uint64_t last_keys[UINT8_MAX + 1];
static struct buffer queue; // References. Writing one may queue those that it refers to.
static size_t written_count;

uint64_t pool_key(constant_ref constant) {
    if (constant == NO_CONSTANT) {
        return 0;
    }
    struct constant *record = table_at(constant);
    if (unlikely(record->written_in_chunk != chunk_number)) {
        record->written_in_chunk = chunk_number;
        record->key = record->key != 0 ? record->key : ++last_keys[type_of_kind[record->kind]];
        buffer_bytes(&queue, &constant, sizeof constant);
    }
    return record->key;
}

static const struct constant *queued(size_t index) {
    constant_ref constant;
    memcpy(&constant, queue.bytes + index * sizeof constant, sizeof constant);
    return table_at(constant);
}

static const char *text_of(constant_ref symbol) {
    return symbol != NO_CONSTANT ? (const char *)table_at(symbol)->content : NULL;
}

static void write_key(struct buffer *out, constant_ref constant) {
    buffer_varint(out, pool_key(constant));
}

static void write_symbol(struct buffer *out, const struct constant *symbol) {
    const char *text = (const char *)symbol->content;
    char demangled[LONGEST_DEMANGLED];
    // The demangler calls malloc, which gives this thread an arena. jfr-read can demangle too.
    if (symbol->kind == KIND_MANGLED_SYMBOL && !memory_is_scarce() &&
        demangle(text, demangled, sizeof demangled)) {
        buffer_string(out, demangled);
    } else {
        buffer_text(out, text, symbol->size);
    }
}

static void write_class(struct buffer *out, constant_ref loader, struct class_content content) {
    write_key(out, loader);
    write_key(out, content.name);
    write_key(out, content.package);
    buffer_varint(out, content.modifiers);
}

static void write_method(struct buffer *out, const struct method_content *method) {
    write_key(out, method->type);
    write_key(out, method->name);
    write_key(out, method->descriptor);
    buffer_varint(out, method->modifiers);
    buffer_byte(out, method->hidden != 0);
}

static void write_stack(struct buffer *out, const struct constant *stack) {
    size_t count = stack->size / sizeof(constant_ref);
    buffer_byte(out, stack->kind == KIND_TRUNCATED_STACK);
    buffer_varint(out, count);
    for (size_t i = 0; i < count; i++) {
        const struct frame_content *frame = (const void *)table_at(stack->content[i])->content;
        write_key(out, frame->method);
        buffer_varint(out, (uint32_t)frame->line);
        buffer_varint(out, (uint32_t)frame->bytecode_index);
        buffer_varint(out, frame->type);
    }
}

static void write_thread(struct buffer *out, const struct thread_content *thread) {
    buffer_string(out, text_of(thread->os_name));
    buffer_varint(out, (uint64_t)thread->os_id);
    buffer_string(out, text_of(thread->java_name));
    buffer_varint(out, (uint64_t)thread->java_id);
}

static void write_constant(struct buffer *out, const struct constant *constant) {
    const void *content = constant->content;
    buffer_varint(out, constant->key);
    switch (constant->kind) {
    case KIND_LOADER:
        write_key(out, NO_CONSTANT);
        write_key(out, constant->content[0]);
        break;
    case KIND_PACKAGE:
        write_key(out, constant->content[0]);
        break;
    case KIND_CLASS:
        write_class(out, NO_CONSTANT, *(const struct class_content *)content);
        break;
    case KIND_LIBRARY: {
        const struct library_content *library = content;
        write_class(out, library->loader, (struct class_content){.name = library->name});
        break;
    }
    case KIND_METHOD:
        write_method(out, content);
        break;
    case KIND_STACK:
    case KIND_TRUNCATED_STACK:
        write_stack(out, constant);
        break;
    case KIND_THREAD:
        write_thread(out, content);
        break;
    default:
        write_symbol(out, constant);
    }
}

static void write_frame_types(struct buffer *out) {
    buffer_varint(out, TYPE_FRAME_TYPE);
    buffer_varint(out, COUNT_OF(frame_type_names));
    for (size_t type = 0; type < COUNT_OF(frame_type_names); type++) {
        buffer_varint(out, type);
        buffer_string(out, frame_type_names[type]);
    }
}

static void announce_library(struct buffer *out, const struct library_content *library) {
    emit_library(out, &(struct library_event){
                          .start_time = clock_ticks(),
                          .name = text_of(library->name),
                          .path = text_of(library->path),
                          .build_id = text_of(library->build_id),
                          .base_address = (int64_t)library->base,
                      });
}

static void write_pool(struct buffer *out, uint8_t type, size_t count, size_t first) {
    buffer_varint(out, type);
    buffer_varint(out, count);
    for (size_t i = first; count > 0; i++) {
        if (type_of_kind[queued(i)->kind] == type) {
            write_constant(out, queued(i));
            count--;
        }
    }
}

int64_t pool_write_checkpoint(struct buffer *out, int64_t previous) {
    size_t first = written_count;
    size_t end = queue.size / sizeof(constant_ref);
    end = end - first > CONSTANTS_PER_CHECKPOINT ? first + CONSTANTS_PER_CHECKPOINT : end;
    bool is_first = previous == POOL_FIRST_CHECKPOINT;
    size_t counts[UINT8_MAX + 1] = {0};
    size_t pool_count = is_first;
    for (size_t i = first; i < end; i++) {
        pool_count += counts[type_of_kind[queued(i)->kind]]++ == 0;
        if (queued(i)->kind == KIND_LIBRARY) {
            announce_library(out, (const void *)queued(i)->content);
        }
    }

    size_t mark = buffer_begin_event(out, TYPE_CHECKPOINT);
    buffer_varint(out, (uint64_t)clock_ticks());
    buffer_varint(out, 0); // The duration.
    buffer_varint(out, is_first ? 0 : (uint64_t)(previous - (int64_t)mark));
    buffer_byte(out, 0); // No special kind of checkpoint.
    buffer_varint(out, pool_count);
    if (is_first) {
        write_frame_types(out);
    }
    for (size_t i = 0; i < COUNT_OF(pooled_types); i++) {
        if (counts[pooled_types[i]] > 0) { // An empty pool crashes the JDK's reader.
            write_pool(out, pooled_types[i], counts[pooled_types[i]], first);
        }
    }
    buffer_end_event(out, mark);

    written_count = end;
    if (!pool_has_unwritten()) {
        queue.size = 0;
        written_count = 0;
    }
    return (int64_t)mark;
}

void pool_begin_chunk(void) {
    chunk_number++;
}

bool pool_has_unwritten(void) {
    return written_count < queue.size / sizeof(constant_ref);
}

bool pool_overflowed(void) {
    return queue.overflowed;
}

void pool_close(void) {
    buffer_free(&queue);
    memset(last_keys, 0, sizeof last_keys);
    written_count = 0;
}

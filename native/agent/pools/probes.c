#include "pools/probes.h"

#include "bytecode/insertion.h"

#define OBJECT "Ljava/lang/Object;"

struct probing {
    struct class_file file;
    const struct known_pool *pool;
    struct class_field chunk, offset, size;
    struct snippet taken, released, received;
    bool has_taken, has_released, has_received;
};

static bool is_number(struct class_field field) {
    return field.type == 'I' || field.type == 'J';
}

static bool find_fields(struct probing *probing) {
    const struct known_pool *pool = probing->pool;
    for (size_t i = 0; i < COUNT_OF(pool->offsets) && !probing->offset.name; i++) {
        if (pool->offsets[i] != NULL) {
            probing->offset = class_field_named(&probing->file, pool->offsets[i]);
        }
    }
    probing->size = class_field_named(&probing->file, pool->size);
    if (pool->chunk != NULL) {
        probing->chunk = class_field_named(&probing->file, pool->chunk);
    }
    return is_number(probing->offset) && is_number(probing->size) &&
           (pool->chunk == NULL || probing->chunk.type == 'L');
}

static void push_field(struct snippet *snippet, struct class_file *file, struct class_field field) {
    snippet_add(snippet, OP_ALOAD_0);
    if (field.name != 0) {
        snippet_add_with(snippet, OP_GETFIELD, class_add_field(file, field));
    }
}

static void call_with_fields(struct snippet *snippet, struct probing *probing, const char *name,
                             const char *descriptor) {
    struct class_file *file = &probing->file;
    push_field(snippet, file, probing->chunk);
    push_field(snippet, file, probing->offset);
    if (probing->offset.type == 'J') {
        snippet_add(snippet, OP_L2I);
    }
    push_field(snippet, file, probing->size);
    if (probing->size.type == 'I') {
        snippet_add(snippet, OP_I2L);
    }
    snippet_add_with(snippet, OP_INVOKESTATIC,
                     class_add_method(file, HELPER_CLASS, name, descriptor));
}

static bool stores(const struct probing *probing, struct instruction instruction,
                   struct class_field field) {
    return class_constant_is_field(&probing->file, instruction_stored_field(instruction), field);
}

static bool method_stores(const struct probing *probing, struct reader code,
                          struct class_field field) {
    struct instructions all = instructions_of(&code);
    for (struct instruction each; instructions_next(&all, &each);) {
        if (stores(probing, each, field)) {
            return true;
        }
    }
    return false;
}

static struct around take_at_exit(struct instruction instruction, void *context) {
    struct probing *probing = context;
    return (struct around){instruction_returns(instruction) ? &probing->taken : NULL, NULL};
}

static struct around resize_in_place(struct instruction instruction, void *context) {
    struct probing *probing = context;
    return stores(probing, instruction, probing->size)
               ? (struct around){&probing->released, &probing->taken}
               : (struct around){0};
}

static bool write_pools_code(struct buffer *out, const struct class_method *method, void *context) {
    struct probing *probing = context;
    bool is_constructor = class_text_is(&probing->file, method->name, "<init>");
    struct insertions insertions = {.context = probing};
    if (class_text_is(&probing->file, method->name, probing->pool->release)) {
        // A chunk that stayed would make the object's next use release another's bytes.
        probing->has_released |=
            !probing->chunk.name || method_stores(probing, method->code, probing->chunk);
        insertions.at_entry = &probing->released;
    } else if (method_stores(probing, method->code, probing->offset)) {
        probing->has_taken = true;
        // A buffer that outgrows its bytes comes here again.
        insertions.at_entry = is_constructor ? NULL : &probing->released;
        insertions.around = take_at_exit;
    } else if (!is_constructor && method_stores(probing, method->code, probing->size)) {
        insertions.around = resize_in_place;
    } else {
        write_rest(out, method->code);
        return true;
    }
    return insert_into(out, &probing->file, method, &insertions);
}

bool probe_pool(struct buffer *out, const struct known_pool *pool, const uint8_t *bytes,
                size_t size) {
    struct probing probing = {.pool = pool};
    bool is_written = class_open(&probing.file, bytes, size) && find_fields(&probing);
    if (is_written) {
        snippet_add(&probing.taken, OP_ALOAD_0);
        call_with_fields(&probing.taken, &probing, "taken", "(" OBJECT OBJECT "IJ)V");
        call_with_fields(&probing.released, &probing, "released", "(" OBJECT "IJ)V");
        is_written = class_write(out, &probing.file, write_pools_code, &probing);
    }
    class_close(&probing.file);
    return is_written && probing.has_taken && probing.has_released;
}

// Every message passes `touch` on its way to a handler, whether Netty looks for leaks or not.
static bool write_pipelines_code(struct buffer *out, const struct class_method *method,
                                 void *context) {
    struct probing *probing = context;
    if (!class_text_is(&probing->file, method->name, "touch") ||
        !class_text_begins(&probing->file, method->descriptor, "(" OBJECT "L")) {
        write_rest(out, method->code);
        return true;
    }
    probing->has_received = true;
    struct insertions insertions = {.at_entry = &probing->received};
    return insert_into(out, &probing->file, method, &insertions);
}

bool probe_pipeline(struct buffer *out, const uint8_t *bytes, size_t size) {
    struct probing probing = {0};
    bool is_written = class_open(&probing.file, bytes, size);
    if (is_written) {
        snippet_add(&probing.received, OP_ALOAD_1);
        snippet_add(&probing.received, OP_ALOAD_2);
        snippet_add_with(
            &probing.received, OP_INVOKESTATIC,
            class_add_method(&probing.file, HELPER_CLASS, "received", "(" OBJECT OBJECT ")V"));
        is_written = class_write(out, &probing.file, write_pipelines_code, &probing);
    }
    class_close(&probing.file);
    return is_written && probing.has_received;
}

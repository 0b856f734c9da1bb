#include "pools/shapes.h"

#include <stdatomic.h>
#include <string.h>

enum {
    // Classes beyond these are looked at anew each time.
    REMEMBERED_SHAPES = 4096
};

// A class's tag is its place here, from 1. Tags outlast a recording, and so do these.
static struct shape shapes[REMEMBERED_SHAPES];
static atomic_size_t shape_count;

struct looking {
    struct shape shape;
    const struct known_pool *declaring; // If the class that is being read is a pool's.
    const char *chunk_size;
    size_t link_count;
};

static bool is_named(const char *name, const char *wanted) {
    return wanted != NULL && strcmp(name, wanted) == 0;
}

// Slices, wrappers and holders, Netty's or anyone's, all have a field of some ByteBuf type.
static bool is_link(const char *name, const char *type) {
    return name_ends_with(type, strlen(type), "ByteBuf;") ||
           name_ends_with(type, strlen(type), "CompositeByteBuf$Component;") ||
           (is_named(name, "message") && is_named(type, "Ljava/lang/Object;")); // An envelope's.
}

static void note_field(struct looking *looking, java_member id, const char *name,
                       const char *type) {
    struct shape *shape = &looking->shape;
    struct shape_field field = {id, type[0]};
    const struct known_pool *pool = looking->declaring;
    if (is_named(name, looking->chunk_size)) {
        shape->chunk_size = field;
    }
    if (pool != NULL && is_named(name, pool->chunk) && field.type == 'L') {
        shape->chunk = field;
    } else if (pool && (is_named(name, pool->offsets[0]) || is_named(name, pool->offsets[1]))) {
        shape->offset = field;
    } else if (is_named(name, "handler") && name_ends_with(type, strlen(type), "Handler;")) {
        shape->handler = field;
    } else if (is_link(name, type) && looking->link_count < SHAPE_LINKS) {
        shape->links[looking->link_count++] = field;
    }
}

static void read_fields(java_table jvmti, java_ref type, struct looking *looking) {
    int32_t count = 0;
    java_member *ids = NULL;
    JAVA(jvmti, GetClassFields, type, &count, &ids);
    for (int32_t i = 0; i < count; i++) {
        char *name = NULL;
        char *descriptor = NULL;
        int32_t modifiers = JAVA_STATIC;
        JAVA(jvmti, GetFieldModifiers, type, ids[i], &modifiers);
        if (!(modifiers & JAVA_STATIC) &&
            JAVA(jvmti, GetFieldName, type, ids[i], &name, &descriptor, NULL) == 0) {
            note_field(looking, ids[i], name, descriptor);
        }
        JAVA(jvmti, Deallocate, name);
        JAVA(jvmti, Deallocate, descriptor);
    }
    JAVA(jvmti, Deallocate, (void *)ids);
}

static const struct known_pool *pool_declared_by(java_table jvmti, java_ref type) {
    char *signature = NULL;
    if (JAVA(jvmti, GetClassSignature, type, &signature, NULL) != 0) {
        return NULL;
    }
    const struct known_pool *pool = known_pool_of(signature, strlen(signature) - 1);
    JAVA(jvmti, Deallocate, signature);
    return pool;
}

static struct shape work_out(java_table jvmti, java_table jni, java_ref type,
                             const char *chunk_size) {
    struct looking looking = {.chunk_size = chunk_size};
    for (java_ref each = type; each != NULL;) {
        looking.declaring = pool_declared_by(jvmti, each);
        if (looking.declaring != NULL) {
            looking.shape.pool = looking.declaring;
            // Such an object is its own chunk.
            looking.chunk_size = looking.declaring->chunk ? NULL : looking.declaring->chunk_size;
        }
        read_fields(jvmti, each, &looking);
        java_ref parent = JAVA(jni, GetSuperclass, each);
        if (each != type) {
            JAVA(jni, DeleteLocalRef, each);
        }
        each = parent;
    }
    const struct known_pool *pool = looking.shape.pool;
    if (pool != NULL && pool->is_native != NULL) {
        looking.shape.is_native = JAVA(jni, GetMethodID, type, pool->is_native, "()Z");
        java_threw(jni);
    }
    return looking.shape;
}

struct shape shape_of(java_table jvmti, java_table jni, java_ref object, const char *chunk_size) {
    java_ref type = JAVA(jni, GetObjectClass, object);
    int64_t tag = 0;
    JAVA(jvmti, GetTag, type, &tag);
    struct shape shape = tag > 0 ? shapes[tag - 1] : work_out(jvmti, jni, type, chunk_size);
    size_t place = tag > 0 ? REMEMBERED_SHAPES : atomic_fetch_add(&shape_count, 1);
    if (place < REMEMBERED_SHAPES) {
        shapes[place] = shape;
        JAVA(jvmti, SetTag, type, (int64_t)place + 1);
    }
    JAVA(jni, DeleteLocalRef, type);
    return shape;
}

int64_t shape_number(java_table jni, java_ref object, struct shape_field field) {
    return field.type == 'I'   ? JAVA(jni, GetIntField, object, field.id)
           : field.type == 'J' ? JAVA(jni, GetLongField, object, field.id)
                               : 0;
}

// What the agent reads from the objects of a class. It is worked out once for each class, and
// without running Java code. For a thread that is in a native method.
#pragma once

#include "jvmti/functions.h"
#include "pools/known.h"

enum {
    SHAPE_LINKS = 4
};

struct shape_field {
    java_member id; // NULL if the class has none.
    char type;      // Its descriptor's first letter.
};

struct shape {
    // Of a pool's buffer.
    const struct known_pool *pool;
    struct shape_field chunk, offset;
    java_member is_native;
    // Of a chunk.
    struct shape_field chunk_size;
    // Of a handler's context.
    struct shape_field handler;
    // Of a message: the fields that may lead to a buffer.
    struct shape_field links[SHAPE_LINKS];
};

// `chunk_size` names that field if the object is a chunk, and is NULL otherwise.
struct shape shape_of(java_table jvmti, java_table jni, java_ref object, const char *chunk_size);

// 0 for a field that is not there, or holds no number.
int64_t shape_number(java_table jni, java_ref object, struct shape_field field);

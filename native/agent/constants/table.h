// The hash table behind constants.h, and the layout of its records for the writer.
// table_intern runs inside hooks. The rest belongs to the agent's own threads.
#pragma once

#include "base/compiler.h"
#include "base/part.h"
#include "constants/constants.h"

#include <stdatomic.h>

enum constant_kind {
    KIND_UNUSED,
    KIND_SYMBOL,
    KIND_MANGLED_SYMBOL,
    KIND_PACKAGE,
    KIND_LOADER,
    KIND_CLASS,
    KIND_LIBRARY,
    KIND_METHOD,
    KIND_FRAME,
    KIND_STACK,
    KIND_TRUNCATED_STACK,
    KIND_THREAD,
    KIND_COUNT,
};

struct constant {
    uint64_t key; // In the file's pools, from when it is first written.
    constant_ref next;
    uint32_t hash;
    atomic_uint retained;
    uint32_t written_in_chunk;
    uint32_t site; // For a stack: its place in resources/history.c, from 1.
    uint32_t size : 24;
    uint32_t kind : 7;
    uint32_t marked : 1;
    // `size` bytes, then at least one NUL. References come first, so the sweep can follow them.
    uint32_t content[];
};

// Contents have no padding, since they are compared as bytes. A package and a loader hold the
// reference of their name, a stack those of its frames, and a symbol its text.
struct class_content {
    constant_ref name, package;
    uint32_t modifiers;
};
struct library_content {
    constant_ref name, loader, path, build_id;
    uint64_t base;
};
struct method_content {
    constant_ref type, name, descriptor;
    uint32_t modifiers, hidden;
};
struct frame_content {
    constant_ref method;
    int32_t line, bytecode_index;
    uint32_t type;
};
struct thread_content {
    constant_ref os_name, java_name;
    int64_t os_id, java_id;
};

extern INTERNAL uint64_t *table_arena;

static inline struct constant *table_at(constant_ref constant) {
    return (struct constant *)(table_arena + constant);
}

bool table_open(size_t limit);
void table_close(void);
constant_ref table_intern(enum constant_kind kind, const void *content, size_t size);

bool table_wants_sweep(void);
// Both only while nothing interns. The sweep drops all that is neither marked nor retained.
void table_mark(constant_ref constant);
void table_sweep(void);

extern const struct part constants_part;

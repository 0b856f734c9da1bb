// What the unwinder's tests share: a plain table in place of the agent's constants, which lets a
// frame be read back as text, and a walk into such texts.
#pragma once

#include "elf/modules.h"
#include "elf/unwind.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noinline, used))
// After a call, this keeps the caller's frame on the stack.
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

enum {
    MOST_TEXTS = 1 << 18,
    TEXT_SIZE = 128,
    MOST_FRAMES = 128
};

static char texts[MOST_TEXTS][TEXT_SIZE];
static atomic_uint text_count;

static constant_ref add_text(const char *text, size_t length) {
    constant_ref added = ++text_count;
    REQUIRE(added < MOST_TEXTS);
    memcpy(texts[added], text, length < TEXT_SIZE / 2 ? length : TEXT_SIZE / 2 - 1);
    return added;
}

constant_ref constants_symbol(const char *text, size_t length) {
    return add_text(text, length);
}

constant_ref constants_mangled_symbol(const char *text, size_t length) {
    return add_text(text, length);
}

constant_ref constants_library(const char *path, const char *build_id, uintptr_t base) {
    (void)build_id, (void)base;
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return add_text(name, strlen(name));
}

constant_ref constants_function(constant_ref library, constant_ref name) {
    constant_ref function = add_text("", 0);
    stpcpy(stpcpy(stpcpy(texts[function], texts[library]), ":"), texts[name]);
    return function;
}

constant_ref constants_frame(constant_ref method, int32_t line, int32_t index,
                             enum frame_type type) {
    (void)line, (void)index, (void)type;
    return method;
}

struct trace {
    const char *frames[MOST_FRAMES];
    uintptr_t pcs[MOST_FRAMES];
    size_t count;
    enum unwind_result end;
};

static enum unwind_method method = UNWIND_BY_EH_FRAME;
static _Thread_local struct stack_bounds bounds;

static void trace_from(struct registers start, struct trace *trace) {
    struct unwinder walk;
    unwind_begin(&walk, start, method, &bounds);
    trace->count = 0;
    do {
        uint32_t frame = 0;
        trace->pcs[trace->count] = walk.at.pc;
        trace->end = unwind_step(&walk, &frame);
        if (frame != NO_CONSTANT) {
            trace->frames[trace->count++] = texts[frame];
        }
    } while (trace->end == UNWIND_CALLER && trace->count < MOST_FRAMES);
}

static KEEP void trace_here(struct trace *trace) {
    struct registers here;
    UNWIND_HERE(here);
    trace_from(here, trace);
    NO_TAIL_CALL();
}

// One line: the frames above print_stack, then how the walk ended.
static KEEP void print_stack(void) {
    static const char *const endings[] = {"deep", "outermost", "lost", "foreign"};
    struct trace trace;
    trace_here(&trace);
    for (size_t i = 2; i < trace.count; i++) {
        printf("%s ", trace.frames[i]);
    }
    puts(endings[trace.end]);
}

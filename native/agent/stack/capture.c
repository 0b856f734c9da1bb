#include "stack/capture.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/notice.h"
#include "elf/modules.h"
#include "functions/functions.h"
#include "hotspot/hotspot.h"
#include "options/options.h"
#include "stack/identity.h"
#include "stack/mixed.h"

#include <string.h>

enum {
    CALLED_FUNCTION_LIMIT = BUNDLED_LIMIT * FUNCTION_COUNT,
    READ_LOGS = 16
};

struct walker {
    struct walker *next;
    struct read_log read_logs[READ_LOGS];
    struct frozen_window window;
    constant_ref frames[];
};

static struct walker *_Atomic walkers;
static enum cstack mode;
static size_t depth;
static bool can_walk_java;
static _Atomic constant_ref top_frames[CALLED_FUNCTION_LIMIT];

static void forget_top_frames(void) {
    for (size_t i = 0; i < CALLED_FUNCTION_LIMIT; i++) {
        top_frames[i] = NO_CONSTANT;
    }
}

void stack_forget_called(unsigned allocator) {
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        top_frames[(size_t)allocator * FUNCTION_COUNT + i] = NO_CONSTANT;
    }
}

static bool start(const struct options *options, struct failure *failure) {
    (void)failure;
    mode = options->cstack;
    depth = options->depth;
    forget_top_frames();
    can_walk_java = java_walks_start();
    if (!can_walk_java) {
        notice_raise("no-java-frames",
                     "Stacks have native frames only: there was no memory for the Java ones.");
    }
    return true;
}

static void stop(void) {
    for (struct walker *walker = atomic_exchange(&walkers, NULL); walker;) {
        struct walker *next = walker->next;
        memory_unmap(walker);
        walker = next;
    }
    java_walks_stop();
}

static void forget_constants(void) {
    for (struct walker *walker = walkers; walker; walker = walker->next) {
        for (size_t i = 0; i < READ_LOGS; i++) {
            if (walker->read_logs[i].is_whole) { // Pages that were never written stay that way.
                read_log_abandon(&walker->read_logs[i]);
            }
        }
    }
    forget_top_frames();
    java_walks_forget();
}

const struct part stack_part = {.start = start, .forget_constants = forget_constants, .stop = stop};

struct walker *stack_new_walker(void) {
    struct walker *walker =
        memory_map(sizeof *walker + (depth + FRAMES_SLACK) * sizeof walker->frames[0]);
    if (walker) {
        walker->next = atomic_load(&walkers);
        while (!atomic_compare_exchange_weak(&walkers, &walker->next, walker)) {
        }
    }
    return walker;
}

static NEVER_INLINE constant_ref name_top_frame(const struct called_function *top) {
    constant_ref library = modules_library_at(top->address);
    constant_ref function =
        constants_function(library ? library : constants_library("[unknown]", "", 0),
                           constants_symbol(top->name, strlen(top->name)));
    constant_ref frame = constants_frame(function, -1, -1, FRAME_NATIVE);
    if (library) {
        atomic_store_explicit(&top_frames[top->index], frame, memory_order_release);
    }
    return frame;
}

static NEVER_INLINE constant_ref walk_stack(struct walker *walker, const struct mixed_walk *walk,
                                            struct read_log *read_log,
                                            struct read_log_start start) {
    struct frames frames = {.refs = walker->frames, .limit = depth};
    read_log_abandon(read_log);
    if (read_log->stack_repeated && start.thread) {
        read_log_begin(read_log, start, &walk->start.fp);
        frames.read_log = read_log;
    }
    frames_add(&frames, start.top_frame);
    bool is_whole = mixed_walk(walk, &frames) && !frames_overflowed(&frames);
    size_t count = frames.count < depth ? frames.count : depth;
    constant_ref stack =
        frames.incomplete ? NO_CONSTANT : constants_stack(frames.refs, count, !is_whole);
    if (!stack || !(is_whole || frames_overflowed(&frames))) {
        read_log_abandon(read_log);
    }
    read_log->stack_repeated = stack == read_log->stack;
    read_log->stack = stack;
    return stack;
}

constant_ref stack_capture(struct walker *walker, struct thread_memo *memo,
                           const struct called_function *top) {
    constant_ref top_frame = atomic_load_explicit(&top_frames[top->index], memory_order_acquire);
    top_frame = top_frame ? top_frame : name_top_frame(top);
    struct mixed_walk walk = {.mode = mode,
                              .bounds = &memo->bounds,
                              .origin = &memo->origin,
                              .java_thread = can_walk_java ? identity_java_thread(memo) : 0,
                              .window = &walker->window};
    UNWIND_HERE(walk.start);
    struct read_log_start start = {walk.start.sp, walk.java_thread, memo->thread, top_frame};
    struct read_log *read_log = &walker->read_logs[hash_mix(start.sp, top->index) % READ_LOGS];
    if (read_log_holds(read_log, start)) {
        read_log->stack_repeated = true;
        return read_log->stack;
    }
    return walk_stack(walker, &walk, read_log, start);
}

// A mapping may hold several stacks, so each is known by its thread's descriptor. One that is not
// found is scanned whole, with the rest of the memory.
#include "reachability/stacks.h"

#include "base/probe.h"
#include "base/thread.h"
#include "libc/thread_descriptor.h"

#include <pthread.h>

enum {
    WORD = sizeof(uintptr_t),
    RED_ZONE = 128, // A function may keep data this far below its stack pointer.
};

struct search {
    struct roots *roots;
    struct descriptor_mark mark;
    bool knows_running_threads;
};

static void scan_stack(struct roots *roots, struct span stack, uintptr_t live_from) {
    roots_scan_span(roots, (struct span){live_from, stack.end});
    words_leave_out(&roots->words, stack);
}

// A thread that runs on another stack, a coroutine's say, may use all of its own.
static void scan_running(struct roots *roots, struct span stack, uintptr_t sp) {
    uintptr_t agents_frame = thread_first_frame_in(stack.start, stack.end);
    uintptr_t live_from = span_holds(stack, sp) ? sp : stack.start;
    scan_stack(roots, stack, agents_frame != 0 ? agents_frame : live_from);
}

static uintptr_t lowest_in_use(const struct roots *roots, const struct frozen_thread *thread) {
    bool is_waiting = thread->is_in_system_call && layout_holds(&roots->libc, thread->pc, PF_X);
    return thread->sp - (is_waiting ? 0 : RED_ZONE);
}

// The main thread's descriptor lies elsewhere, but the kernel names its stack.
static void leave_out_below_main(struct roots *roots, struct other_threads others) {
    const struct areas *areas = &roots->marker->areas;
    uintptr_t lowest = UINTPTR_MAX;
    for (size_t i = 0; i <= others.count; i++) {
        uintptr_t sp =
            i < others.count ? lowest_in_use(roots, &others.all[i]) : roots->own_stack->live_from;
        const struct area *area = areas_find(areas, sp);
        lowest = area && area->kind == AREA_MAIN_STACK && sp < lowest ? sp : lowest;
    }
    const struct area *stack = areas_find(areas, lowest);
    if (stack) {
        words_leave_out(&roots->words, (struct span){stack->start, lowest});
    }
}

// glibc keeps the stack of a thread that has ended, until it is joined and often beyond.
static void take_descriptor(const struct search *search, uintptr_t descriptor) {
    struct span stack = thread_stack_described_at(descriptor);
    uintptr_t agents_frame = thread_first_frame_in(stack.start, stack.end);
    if (agents_frame != 0) {
        scan_stack(search->roots, stack, agents_frame);
    } else if (stack.start != 0 && search->knows_running_threads &&
               !probe_readable(stack.start, WORD)) {
        // One without a guard may be the program's own memory, which it has since put to other use.
        scan_stack(search->roots, stack, descriptor);
    }
}

static void find_marks(const uintptr_t *copy, size_t count, uintptr_t address, void *context) {
    const struct search *search = context;
    for (size_t i = 0; i < count; i++, address += WORD) {
        uintptr_t descriptor =
            copy[i] == address ? thread_descriptor_marked_at(search->mark, address) : 0;
        if (descriptor != 0) {
            take_descriptor(search, descriptor);
        }
    }
}

// The agent's own threads are the known case: their stacks must have been found by now. musl's
// descriptors have no mark, but there a stack is a mapping of its own.
static void check_by_own_threads(struct roots *roots, const struct area *area) {
    uintptr_t frame = thread_first_frame_in(area->start, area->end);
    if (frame != 0 && words_next(&roots->words, frame) == frame) {
#ifdef __GLIBC__
        roots->has_unknown_stacks = true;
#else
        scan_stack(roots, (struct span){area->start, area->end}, frame);
#endif
    }
}

void stacks_scan(struct roots *roots, struct other_threads others) {
    for (size_t i = 0; i < roots->own_stack->saved_count; i++) {
        marker_root(roots->marker, roots->own_stack->saved[i]);
    }
    scan_running(roots, thread_stack_described_at((uintptr_t)pthread_self()),
                 roots->own_stack->live_from);
    for (const struct frozen_thread *other = others.all; other < others.all + others.count;
         other++) {
        struct span stack = thread_stack_of_pointer(other->thread_pointer);
        bool is_agents = thread_first_frame_in(stack.start, stack.end) != 0;
        for (size_t i = 0; i < FROZEN_REGISTERS && !is_agents; i++) {
            marker_root(roots->marker, other->registers[i]);
        }
        scan_running(roots, stack, lowest_in_use(roots, other));
    }
    leave_out_below_main(roots, others);

    struct search search = {roots, thread_descriptor_mark(), others.are_frozen};
    const struct areas *areas = &roots->marker->areas;
    for (const struct area *area = areas->all; area < areas->all + areas->count; area++) {
        if (area_may_hold_roots(area) && area->kind == AREA_ANONYMOUS) {
            words_visit(&roots->words, (struct span){area->start, area->end}, find_marks, &search);
            check_by_own_threads(roots, area);
        }
    }
}

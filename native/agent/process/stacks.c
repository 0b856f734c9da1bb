#include "process/stacks.h"

#include "base/memory.h"
#include "base/notice.h"
#include "base/probe.h"
#include "base/random.h"
#include "base/thread.h"
#include "libc/thread_descriptor.h"
#include "process/lines.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SAMPLED_PAGES = 32,
    BYTES_COMPARED = 4096,
};

// Zeros unless the descriptor there is of a stack that is mapped, and that has no owner yet.
static struct span unclaimed_stack_at(const struct process_layout *layout,
                                      const struct pages *pages, uintptr_t address) {
    const struct area *area = layout_find(layout, address);
    if (area == NULL || area->owner != OWNER_NONE || !area_is_plain(area) ||
        !pages_has(pages, address)) {
        return (struct span){0};
    }
    struct span stack = thread_stack_described_at(address);
    stack.end = (stack.end + memory_page_size() - 1) & -memory_page_size();
    return stack.end <= area->end && layout_find(layout, stack.start) != NULL ? stack
                                                                              : (struct span){0};
}

static bool claim(struct process_layout *layout, struct span stack) {
    if (stack.end != 0) {
        layout_claim(layout, stack.start, stack.end, OWNER_STACK);
    }
    return stack.end != 0;
}

struct running {
    struct process_layout *layout;
    const struct pages *pages;
    size_t count;
};

// The kernel knows where each thread's list of robust mutexes starts, which is in its descriptor.
static void claim_thread(char *name, void *context) {
    struct running *running = context;
    long thread = strtol(name, NULL, 10);
    uintptr_t list = 0;
    size_t size;
    running->count +=
        thread > 0 && syscall(SYS_get_robust_list, thread, &list, &size) == 0 &&
        claim(running->layout, unclaimed_stack_at(running->layout, running->pages, list));
}

size_t stacks_claim_running(struct process_layout *layout, const struct pages *pages) {
    struct running running = {layout, pages, 1}; // The first thread's stack is known by its name.
    if (names_read("/proc/self/task", claim_thread, &running)) {
        layout_settle(layout);
    }
    return running.count;
}

// It is the same for every thread, so the caller's own tells, unless that is the main thread.
static size_t descriptor_from_top(void) {
    uintptr_t own = (uintptr_t)pthread_self();
    struct span stack = thread_stack_described_at(own);
    if (stack.end == 0 && thread_is_agents()) {
        notice_raise("unknown-thread-layout",
                     "This C library describes its threads in a way that the recorder does not "
                     "know, so their stacks are counted as unexplained.");
    }
    return stack.end != 0 && stack.end - own > THREAD_DESCRIPTOR_SIZE ? stack.end - own
                                                                      : THREAD_DESCRIPTOR_SIZE;
}

size_t stacks_claim_ended(struct process_layout *layout, const struct pages *pages) {
    size_t from_top = descriptor_from_top();
    size_t count = 0;
    for (size_t i = 0; i < layout_count(layout); i++) {
        const struct area *area = &layout_areas(layout)[i];
        // Stacks whose guards are set by madvise lie one below the other in one area.
        for (uintptr_t top = area->end; top > area->start + from_top; count++) {
            struct span stack = unclaimed_stack_at(layout, pages, top - from_top);
            if (stack.end != top || !claim(layout, stack)) {
                break;
            }
            top = stack.start;
        }
    }
    layout_settle(layout);
    return count;
}

static bool holds_only_zeros(struct pages *pages, const struct area *stack, uint64_t skipped) {
    static const char zeros[BYTES_COMPARED];
    size_t page_size = memory_page_size();
    uintptr_t page = pages_next_resident(pages, stack->start, stack->end);
    for (; skipped >= page_size && page < stack->end; skipped -= page_size) {
        page = pages_next_resident(pages, page + page_size, stack->end);
    }
    char bytes[BYTES_COMPARED];
    return page < stack->end && probe_read(bytes, page, sizeof bytes) &&
           memcmp(bytes, zeros, sizeof bytes) == 0;
}

uint64_t stacks_estimate_unused(const struct process_layout *layout, struct pages *pages,
                                uint64_t resident) {
    uint64_t stride = resident / SAMPLED_PAGES + 1;
    uint64_t random_state = random_seed();
    // Stacks are much alike, so each sample gets a place of its own within its stride.
    uint64_t next = random_next(&random_state) % stride;
    uint64_t passed = 0;
    uint64_t unused = 0;
    for (size_t i = 0; i < layout_count(layout) && pages_are_known(pages); i++) {
        const struct area *area = &layout_areas(layout)[i];
        if (area->owner != OWNER_STACK || (area->flags & AREA_ACCESSIBLE) == 0) {
            continue;
        }
        uint64_t end = passed + pages_resident(pages, area->start, area->end);
        for (; next < end;
             next = (next / stride + 1) * stride + random_next(&random_state) % stride) {
            unused += holds_only_zeros(pages, area, next - passed) ? stride : 0;
        }
        passed = end;
    }
    return unused < resident ? unused : resident;
}

// Finds the roots of the scan, as all writable memory less what is not the program's own.
#include "reachability/roots.h"

#include "base/memory.h"
#include "base/probe.h"
#include "base/thread.h"
#include "detour/detour.h"
#include "elf/loaded.h"
#include "hooks/functions.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

enum {
    WORD = sizeof(uintptr_t),
    COPY_SIZE = 64 << 10,
    MOST_LEFT_OUT = 8192,
    RED_ZONE = 128, // A function may keep data this far below its stack pointer.
};

// Each further heap of glibc's malloc begins at a multiple of this.
#define GLIBC_HEAP_SIZE ((uintptr_t)64 << 20)

struct scan {
    struct roots *roots;
    const struct frozen_thread *others;
    size_t count;
    bool are_frozen;
};

static bool holds(struct range range, uintptr_t address) {
    return address - range.start < range.end - range.start;
}

static struct range library_holding(uintptr_t address) {
    struct loaded_library library;
    return loaded_find(address, &library) ? (struct range){library.layout.start, library.layout.end}
                                          : (struct range){0, 0};
}

static void leave_out(uintptr_t start, size_t size, void *context) {
    struct roots *roots = context;
    size_t at = roots->left_out_count;
    if (at == MOST_LEFT_OUT) {
        return;
    }
    for (; at > 0 && roots->left_out[at - 1].start > start; at--) {
        roots->left_out[at] = roots->left_out[at - 1];
    }
    roots->left_out[at] = (struct range){start, start + size};
    roots->left_out_count++;
}

bool roots_open(struct roots *roots, struct marker *marker, const struct own_stack *own_stack) {
    *roots = (struct roots){
        .marker = marker,
        .own_stack = own_stack,
        .own_descriptor = (uintptr_t)pthread_self(),
        .program_end = library_holding(getauxval(AT_ENTRY)).end,
        .libc = library_holding((uintptr_t)getpagesize),
        .left_out = memory_map(MOST_LEFT_OUT * sizeof *roots->left_out),
        .copy = memory_map(COPY_SIZE),
    };
#ifdef __GLIBC__
    roots->allocator_is_glibc = functions_allocator_is_libc();
#endif
    if (!roots->left_out || !roots->copy) {
        return false;
    }
    struct range agent = library_holding((uintptr_t)roots_open);
    leave_out(agent.start, agent.end - agent.start, roots);
    memory_for_each(leave_out, roots);
    return true;
}

void roots_close(struct roots *roots) {
    memory_unmap(roots->left_out);
    memory_unmap(roots->copy);
}

// glibc points at a free chunk by its header, which overlaps the last word of the block before.
static bool is_chunk_header(const struct roots *roots, uintptr_t word) {
    const struct block *block = blocks_find(&roots->marker->blocks, word);
    return block && word != block->start && word % (2 * WORD) == 0 &&
           block->start + block->size - word <= WORD;
}

static void scan_words(uintptr_t start, uintptr_t end, void *context) {
    struct roots *roots = context;
    bool is_libc = roots->allocator_is_glibc && holds(roots->libc, start);
    for (uintptr_t at = (start + WORD - 1) & -(uintptr_t)WORD; at + WORD <= end;) {
        size_t count = (end - at < COPY_SIZE ? end - at : COPY_SIZE) / WORD;
        bool is_there = probe_read(roots->copy, at, count * WORD);
        for (size_t i = 0; is_there && i < count; i++) {
            if (!is_libc || !is_chunk_header(roots, roots->copy[i])) {
                marker_root(roots->marker, roots->copy[i]);
            }
        }
        at += count * WORD;
    }
}

static void scan_around_blocks(struct roots *roots, uintptr_t start, uintptr_t end) {
    const struct blocks *blocks = &roots->marker->blocks;
    for (const struct block *block = blocks_from(blocks, start);
         block < blocks->all + blocks->count && block->start < end; block++) {
        marker_touched_parts(roots->marker, start, block->start, scan_words, roots);
        start = block->start + block->size;
    }
    marker_touched_parts(roots->marker, start, end, scan_words, roots);
}

static void scan_range(struct roots *roots, uintptr_t start, uintptr_t end) {
    for (size_t i = 0; i < roots->left_out_count && roots->left_out[i].start < end; i++) {
        if (roots->left_out[i].end > start) {
            scan_around_blocks(roots, start, roots->left_out[i].start);
            start = roots->left_out[i].end;
        }
    }
    scan_around_blocks(roots, start, end);
}

// A further heap begins with its arena, the heap before it, its size, and how much is writable.
// Gives where it ends, or 0 when there is none at `start`.
static uintptr_t end_of_glibc_heap(uintptr_t start) {
    uintptr_t header[4];
    bool is_heap = start % GLIBC_HEAP_SIZE == 0 && probe_read(header, start, sizeof header) &&
                   header[0] > GLIBC_HEAP_SIZE && header[0] % GLIBC_HEAP_SIZE < 256 &&
                   header[1] % GLIBC_HEAP_SIZE == 0 && header[2] > 0 && header[2] <= header[3] &&
                   header[3] <= GLIBC_HEAP_SIZE && header[3] % memory_page_size() == 0;
    return is_heap ? start + header[3] : 0;
}

static void scan_around_glibc_heaps(struct roots *roots, uintptr_t start, uintptr_t end) {
    for (uintptr_t at = (start + GLIBC_HEAP_SIZE - 1) & -GLIBC_HEAP_SIZE; at < end;
         at += GLIBC_HEAP_SIZE) {
        uintptr_t heap_end = end_of_glibc_heap(at);
        if (heap_end != 0) {
            scan_range(roots, start, at);
            start = heap_end;
        }
    }
    scan_range(roots, start, end);
}

// glibc keeps the stack of a thread that has ended. Its descriptor, at the top, is known by the
// empty list of robust mutexes in it. Gives where the descriptor begins, or 0.
static uintptr_t find_descriptor(struct roots *roots, const struct area *area) {
    enum {
        LOCK_FROM_LINK = -32,
        LIST_IN_DESCRIPTOR = 0x2e0
    };
    size_t size = area->end - area->start < COPY_SIZE ? area->end - area->start : COPY_SIZE;
    uintptr_t start = area->end - size;
    bool has_guard =
        area > roots->marker->areas.all && area[-1].end == area->start && !area[-1].is_readable;
    if (!has_guard || !probe_read(roots->copy, start, size)) {
        return 0;
    }
    for (size_t i = size / WORD - 1; i-- > 0;) {
        if (roots->copy[i] == start + i * WORD && roots->copy[i + 1] == (uintptr_t)LOCK_FROM_LINK) {
            return start + i * WORD - LIST_IN_DESCRIPTOR;
        }
    }
    return 0;
}

// Where the part in use begins, if the area is a thread's stack; otherwise 0.
static uintptr_t live_part_of_stack(const struct scan *scan, const struct area *area) {
    struct roots *roots = scan->roots;
    struct range range = {area->start, area->end};
    bool is_main = area->kind == AREA_MAIN_STACK;
    uintptr_t lowest = thread_first_frame_in(area->start, area->end);
    if (lowest != 0) {
        return lowest;
    }
    // A thread that runs on another stack, a coroutine's say, may use all of its own.
    uintptr_t own_sp = roots->own_stack->live_from;
    if (holds(range, roots->own_descriptor) || (is_main && holds(range, own_sp))) {
        lowest = holds(range, own_sp) ? own_sp : area->start;
    }
    for (const struct frozen_thread *other = scan->others; other < scan->others + scan->count;
         other++) {
        if (holds(range, other->thread_pointer) || (is_main && holds(range, other->sp))) {
            bool is_waiting = other->is_in_system_call && holds(roots->libc, other->pc);
            uintptr_t sp = other->sp - (is_waiting ? 0 : RED_ZONE);
            // Stacks without guard pages share an area.
            lowest = lowest == 0 && holds(range, sp) ? sp : area->start;
        }
    }
    return lowest == 0 && scan->are_frozen ? find_descriptor(roots, area) : lowest;
}

// Another allocator's memory is known only by the blocks in it. The kernel may have joined it to
// a library's zeroed data, which then comes first.
static uintptr_t end_of_program_part(const struct roots *roots, const struct area *area) {
    const struct blocks *blocks = &roots->marker->blocks;
    const struct block *first = blocks_from(blocks, area->start);
    if (first == blocks->all + blocks->count || first->start >= area->end) {
        return area->end;
    }
    bool follows_library = area > roots->marker->areas.all && area[-1].end == area->start &&
                           area[-1].kind == AREA_FILE;
    return follows_library || area->kind == AREA_FILE ? first->start : area->start;
}

static void scan_area(const struct scan *scan, const struct area *area) {
    struct roots *roots = scan->roots;
    uintptr_t start = live_part_of_stack(scan, area);
    if (area->kind == AREA_BRK_HEAP) {
        // Without address randomization, the program's zeroed data is a part of it.
        scan_range(roots, area->start, roots->program_end < area->end ? roots->program_end : 0);
        return;
    }
    bool may_be_other_heap = start == 0 && (!roots->allocator_is_glibc || detour_is_installed());
    scan_around_glibc_heaps(roots, start ? start : area->start,
                            may_be_other_heap ? end_of_program_part(roots, area) : area->end);
}

void roots_scan(struct roots *roots, const struct frozen_thread *others, size_t count,
                bool are_frozen) {
    struct scan scan = {roots, others, count, are_frozen};
    const struct areas *areas = &roots->marker->areas;
    for (size_t i = 0; i < roots->own_stack->saved_count; i++) {
        marker_root(roots->marker, roots->own_stack->saved[i]);
    }
    for (const struct frozen_thread *other = others; other < others + count; other++) {
        const struct area *stack = areas_find(areas, other->sp);
        bool is_agents = stack && thread_first_frame_in(stack->start, stack->end) != 0;
        for (size_t i = 0; i < FROZEN_REGISTERS && !is_agents; i++) {
            marker_root(roots->marker, other->registers[i]);
        }
    }
    for (const struct area *area = areas->all; area < areas->all + areas->count; area++) {
        if (area->is_readable && area->is_writable && area->kind != AREA_DEVICE) {
            scan_area(&scan, area);
        }
    }
}

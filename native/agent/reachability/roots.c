// Finds the roots of the scan, as all writable memory less what is not the program's own.
#include "reachability/roots.h"

#include "base/loaded.h"
#include "base/memory.h"
#include "elf/loaded.h"
#include "functions/functions.h"
#include "reachability/heaps.h"
#include "reachability/stacks.h"

#include <sys/auxv.h>
#include <unistd.h>

enum {
    WORD = sizeof(uintptr_t)
};

static struct layout library_holding(uintptr_t address) {
    struct loaded_library library;
    return loaded_find(address, &library) ? library.layout : (struct layout){0};
}

static void leave_out_region(uintptr_t start, size_t size, void *words) {
    words_leave_out(words, (struct span){start, start + size});
}

bool roots_open(struct roots *roots, struct marker *marker, const struct own_stack *own_stack) {
    *roots = (struct roots){
        .marker = marker,
        .own_stack = own_stack,
        .program_end = library_holding(getauxval(AT_ENTRY)).end,
        .libc = library_holding((uintptr_t)getpagesize),
    };
#ifdef __GLIBC__
    roots->allocator_is_glibc = functions_allocator_is_libc();
    roots->arenas = arenas_find(
        loaded_span(roots->libc.bias, roots->libc.headers, roots->libc.header_count, PF_W));
#endif
    if (!words_open(&roots->words, marker)) {
        return false;
    }
    struct layout agent = library_holding((uintptr_t)roots_open);
    words_leave_out(&roots->words, (struct span){agent.start, agent.end});
    memory_for_each(leave_out_region, &roots->words);
    return true;
}

void roots_close(struct roots *roots) {
    words_close(&roots->words);
}

// glibc points at a free chunk by its header, which overlaps the last word of the block before.
static bool is_chunk_header(const struct roots *roots, uintptr_t word) {
    const struct block *block = blocks_find(&roots->marker->blocks, word);
    return block && word != block->start && word % CHUNK_ALIGNMENT == 0 &&
           block->start + block->size - word <= WORD;
}

static void mark(const uintptr_t *copy, size_t count, uintptr_t address, void *context) {
    struct roots *roots = context;
    bool is_libc = roots->allocator_is_glibc && layout_holds(&roots->libc, address, PF_W);
    for (size_t i = 0; i < count; i++) {
        if (!is_libc || !is_chunk_header(roots, copy[i])) {
            marker_root(roots->marker, copy[i]);
        }
    }
}

void roots_scan_span(struct roots *roots, struct span span) {
    words_visit(&roots->words, span, mark, roots);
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

void roots_scan(struct roots *roots, struct other_threads others) {
    const struct areas *areas = &roots->marker->areas;
    bool has_other_allocator = !roots->allocator_is_glibc || linked_in_allocator_is_hooked;
    heaps_leave_out(roots, !has_other_allocator);
    stacks_scan(roots, others);
    for (const struct area *area = areas->all; area < areas->all + areas->count; area++) {
        if (area_may_hold_roots(area)) {
            bool may_be_heap = has_other_allocator && area->kind != AREA_BRK_HEAP;
            uintptr_t end = may_be_heap ? end_of_program_part(roots, area) : area->end;
            roots_scan_span(roots, (struct span){area->start, end});
        }
    }
}

#include "reachability/words.h"

#include "base/memory.h"
#include "base/probe.h"

enum {
    WORD = sizeof(uintptr_t),
    COPY_SIZE = 4096, // No more than a page, since any page may be a guard.
    MOST_DEPTH = 2,
    MOST_LEFT_OUT = 1 << 16,
};

struct visit {
    struct words *words;
    words_visitor *visit;
    void *context;
};

bool words_open(struct words *words, const struct marker *marker) {
    *words = (struct words){.marker = marker,
                            .left_out = memory_map(MOST_LEFT_OUT * sizeof *words->left_out),
                            .copies = memory_map((size_t)MOST_DEPTH * COPY_SIZE)};
    return words->left_out && words->copies;
}

void words_close(struct words *words) {
    memory_unmap(words->left_out);
    memory_unmap(words->copies);
}

static size_t count_starting_by(const struct words *words, uintptr_t address) {
    size_t low = 0;
    for (size_t high = words->left_out_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (words->left_out[middle].start <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

uintptr_t words_next(const struct words *words, uintptr_t address) {
    for (size_t count = count_starting_by(words, address);
         count > 0 && words->left_out[count - 1].end > address;
         count = count_starting_by(words, address)) {
        address = words->left_out[count - 1].end;
    }
    return address;
}

void words_leave_out(struct words *words, struct span span) {
    span.start = words_next(words, span.start);
    if (span.start < span.end && words->left_out_count < MOST_LEFT_OUT) {
        size_t place = count_starting_by(words, span.start);
        for (size_t i = words->left_out_count++; i > place; i--) {
            words->left_out[i] = words->left_out[i - 1];
        }
        words->left_out[place] = span;
    }
}

static void copy_and_visit(uintptr_t start, uintptr_t end, void *context) {
    const struct visit *visit = context;
    uintptr_t *copy = visit->words->copies + visit->words->depth++ * (COPY_SIZE / WORD);
    for (uintptr_t at = (start + WORD - 1) & -(uintptr_t)WORD; at + WORD <= end;) {
        size_t room = COPY_SIZE - at % COPY_SIZE;
        size_t count = (end - at < room ? end - at : room) / WORD;
        if (probe_read(copy, at, count * WORD)) {
            visit->visit(copy, count, at, visit->context);
        }
        at += count * WORD;
    }
    visit->words->depth--;
}

static void visit_around_blocks(struct visit *visit, uintptr_t start, uintptr_t end) {
    const struct marker *marker = visit->words->marker;
    const struct blocks *blocks = &marker->blocks;
    for (const struct block *block = blocks_from(blocks, start);
         block < blocks->all + blocks->count && block->start < end; block++) {
        marker_touched_parts(marker, start, block->start, copy_and_visit, visit);
        start = block->start + block->size;
    }
    marker_touched_parts(marker, start, end, copy_and_visit, visit);
}

void words_visit(struct words *words, struct span span, words_visitor *visit, void *context) {
    struct visit job = {words, visit, context};
    for (uintptr_t at = words_next(words, span.start); at < span.end; at = words_next(words, at)) {
        size_t next = count_starting_by(words, at);
        uintptr_t end = next < words->left_out_count && words->left_out[next].start < span.end
                            ? words->left_out[next].start
                            : span.end;
        visit_around_blocks(&job, at, end);
        at = end;
    }
}

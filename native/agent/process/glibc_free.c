#include "process/glibc_free.h"

#include "base/memory.h"
#include "base/probe.h"
#include "process/pages.h"

enum {
    UNSORTED_BIN = 1,
    FIRST_BIN_OF_PAGES = 99, // Smaller chunks hold no whole page.
    UNUSED_BIN = 127,
    ARENA_SIZE = 2304,
    MOST_STEPS = 1 << 15,
    SIZE_FLAGS = 7,
};

// A bin is only `next` and `previous`, but is pointed to as if it were a whole chunk.
struct chunk {
    size_t previous_size, size;
    uintptr_t next, previous;
};

#define BIN_SIZE (2 * sizeof(uintptr_t))

struct survey {
    uint64_t seen, absent;
    size_t steps;
    bool cut_short;
};

// The last bin is never used, so it is the highest pair that points to itself. That holds in every
// version, though the fields before the bins change. Gives that bin as a chunk, or 0.
static uintptr_t find_unused_bin(uintptr_t start, uintptr_t end) {
    uintptr_t words[256];
    uintptr_t found = 0;
    for (uintptr_t at = start & -sizeof words[0]; at < end; at += sizeof words - sizeof words[0]) {
        size_t size = end - at < sizeof words ? end - at : sizeof words;
        if (!probe_read(words, at, size)) {
            break;
        }
        for (size_t i = 0; i + 1 < size / sizeof words[0]; i++) {
            uintptr_t as_chunk = at + i * sizeof words[0] - offsetof(struct chunk, next);
            found = words[i] == as_chunk && words[i + 1] == as_chunk ? as_chunk : found;
        }
    }
    return found;
}

static void count_chunk(struct survey *survey, uintptr_t address, const struct chunk *chunk,
                        uint64_t most) {
    size_t size = chunk->size & ~(size_t)SIZE_FLAGS;
    uintptr_t first = (address + sizeof *chunk + memory_page_size() - 1) & -memory_page_size();
    uintptr_t end = (address + size) & -memory_page_size();
    if (size <= most) {
        survey->seen += size;
        survey->absent += first < end ? end - first - pages_resident(first, end) : 0;
    }
}

static void survey_bin(struct survey *survey, uintptr_t bin, uint64_t most) {
    struct chunk chunk;
    if (!probe_read(&chunk, bin, sizeof chunk)) {
        return;
    }
    for (uintptr_t at = bin; chunk.next != bin;) {
        uintptr_t before = at;
        at = chunk.next;
        if (survey->steps++ >= MOST_STEPS || !probe_read(&chunk, at, sizeof chunk) ||
            chunk.previous != before) {
            survey->cut_short = true;
            return;
        }
        count_chunk(survey, at, &chunk, most);
    }
}

static void survey_arena(struct survey *survey, uintptr_t start, uintptr_t end, uint64_t most) {
    uintptr_t unused = find_unused_bin(start, end);
    if (unused == 0) {
        survey->cut_short = true;
        return;
    }
    for (size_t bin = UNUSED_BIN - 1; bin >= FIRST_BIN_OF_PAGES; bin--) {
        survey_bin(survey, unused - (UNUSED_BIN - bin) * BIN_SIZE, most);
    }
    uintptr_t unsorted = unused - (UNUSED_BIN - UNSORTED_BIN) * BIN_SIZE;
    survey_bin(survey, unsorted, most);
    // The pointer to the top chunk is the first word of that bin, taken as a chunk.
    uintptr_t top;
    struct chunk chunk;
    if (probe_read(&top, unsorted, sizeof top) && top != unsorted &&
        probe_read(&chunk, top, sizeof chunk)) {
        count_chunk(survey, top, &chunk, most);
    }
}

uint64_t glibc_absent_free_bytes(const struct arenas *arenas, struct span libc_data,
                                 uint64_t free_bytes) {
    struct survey survey = {0};
    survey_arena(&survey, libc_data.start, libc_data.end, free_bytes);
    for (size_t i = 0; i < arenas->count; i++) {
        survey_arena(&survey, arenas->all[i], arenas->all[i] + ARENA_SIZE, free_bytes);
    }
    if (survey.cut_short && survey.seen > 0) {
        return (uint64_t)((double)survey.absent / (double)survey.seen * (double)free_bytes);
    }
    return survey.absent < free_bytes ? survey.absent : free_bytes;
}

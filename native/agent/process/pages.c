#include "process/pages.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/probe.h"
#include "process/lines.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define PAGE_PRESENT (UINT64_C(1) << 63)
#define PAGE_OF_FILE (UINT64_C(1) << 61)
#define PAGE_EXCLUSIVE (UINT64_C(1) << 56)

enum {
    LEAST_PAGES_PER_READ = 128, // Small areas lie side by side, so one read serves many.
    RUNS_PER_QUERY = 128,
    RUN_IS_PRESENT = 1 << 3,
    RUN_IS_ZERO_PAGE = 1 << 5,
};

// The kernel's PAGEMAP_SCAN, which old headers lack.
struct run_query {
    uint64_t size, flags, start, end, walk_end, runs, run_count, most_pages;
    uint64_t inverted, required, any_of, reported;
};

struct run {
    uint64_t start, end, kind;
};

#define LIST_RUNS _IOWR('f', 16, struct run_query)

// Each question locks the address space for a moment. But the kernel lets one who asks without a
// break overtake a thread that waits in mmap, for 4 ms at each call.
static void give_way(struct pages *pages) {
    if (clock_monotonic() - pages->last_break > MILLISECOND / 2) {
        syscall(SYS_nanosleep, &(struct timespec){0, MILLISECOND / 20}, NULL);
        pages->last_break = clock_monotonic();
    }
}

void pages_open(struct pages *pages) {
    pages->last_break = clock_monotonic();
    pages->pagemap = proc_open("pagemap");
    pages->lists_runs = pages_are_known(pages);
    pages->first = pages->count = 0;
}

void pages_close(struct pages *pages) {
    if (pages_are_known(pages)) {
        file_close(pages->pagemap);
    }
    pages->pagemap = -1;
}

// 0 for a page that the kernel says nothing of. `end` is the page up to which more will be asked.
static uint64_t entry_of(struct pages *pages, size_t page, size_t end) {
    if (page - pages->first >= pages->count) {
        const size_t entry = sizeof pages->window[0];
        size_t wanted = end - page < LEAST_PAGES_PER_READ ? LEAST_PAGES_PER_READ : end - page;
        wanted = wanted > PAGES_PER_WINDOW ? PAGES_PER_WINDOW : wanted;
        give_way(pages);
        ssize_t got = file_read_at(pages->pagemap, pages->window, wanted * entry, page * entry);
        pages->first = page;
        pages->count = got > 0 ? (size_t)got / entry : 0;
        for (; pages->count < wanted; pages->count++) {
            pages->window[pages->count] = 0;
        }
    }
    return pages->window[page - pages->first];
}

// Gives how far it came: not to `end` if the kernel lists no runs.
static uintptr_t count_runs(struct pages *pages, uintptr_t start, uintptr_t end, uint64_t *bytes) {
    size_t most = PAGES_PER_WINDOW * memory_page_size();
    while (start < end && pages->lists_runs) {
        struct run runs[RUNS_PER_QUERY];
        struct run_query query = {.size = sizeof query,
                                  .start = start,
                                  .end = end - start < most ? end : start + most,
                                  .runs = (uintptr_t)runs,
                                  .run_count = RUNS_PER_QUERY,
                                  .inverted = RUN_IS_ZERO_PAGE,
                                  .required = RUN_IS_PRESENT | RUN_IS_ZERO_PAGE,
                                  .reported = RUN_IS_PRESENT};
        give_way(pages);
        long count = syscall(SYS_ioctl, pages->pagemap, (unsigned)LIST_RUNS, &query);
        pages->lists_runs = count >= 0 && query.walk_end > start;
        for (long i = 0; i < count && pages->lists_runs; i++) {
            *bytes += runs[i].end - runs[i].start;
        }
        start = pages->lists_runs ? query.walk_end : start;
    }
    return start;
}

struct tally pages_count(struct pages *pages, const struct area *area) {
    bool may_be_file = (area->flags & (AREA_FILE | AREA_SHARED)) != 0;
    size_t size = memory_page_size();
    struct tally tally = {0};
    uintptr_t start = area->start;
    if (!may_be_file && area->end - start >= LEAST_PAGES_PER_READ * size) {
        start = count_runs(pages, start, area->end, &tally.anonymous);
    }
    size_t end = area->end / size;
    for (size_t page = start / size; page < end && pages_are_known(pages); page++) {
        uint64_t entry = entry_of(pages, page, end);
        if ((entry & PAGE_PRESENT) == 0) {
            continue;
        }
        if (may_be_file && (entry & PAGE_OF_FILE) != 0) {
            tally.file += size;
        } else if ((entry & PAGE_EXCLUSIVE) != 0) {
            tally.anonymous += size;
        } else {
            tally.doubtful += size;
        }
    }
    return tally;
}

uint64_t pages_resident(struct pages *pages, uintptr_t start, uintptr_t end) {
    uint64_t resident = 0;
    struct area rest = {.start = count_runs(pages, start, end, &resident), .end = end};
    struct tally tally = pages_count(pages, &rest);
    return resident + tally.anonymous + tally.doubtful;
}

bool pages_has(const struct pages *pages, uintptr_t address) {
    uint64_t entry = 0;
    uint64_t offset = address / memory_page_size() * sizeof entry;
    return !pages_are_known(pages) ||
           (file_read_at(pages->pagemap, &entry, sizeof entry, offset) > 0 &&
            (entry & PAGE_PRESENT) != 0);
}

uintptr_t pages_next_resident(struct pages *pages, uintptr_t start, uintptr_t end) {
    size_t size = memory_page_size();
    while (start < end && pages_are_known(pages) &&
           (entry_of(pages, start / size, end / size) & PAGE_PRESENT) == 0) {
        start += size;
    }
    return start < end ? start : end;
}

bool pages_peek(const struct pages *pages, void *out, uintptr_t address, size_t size) {
    return pages_has(pages, address) && probe_read(out, address, size);
}

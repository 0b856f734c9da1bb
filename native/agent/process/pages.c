#include "process/pages.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/probe.h"
#include "process/lines.h"

#include <sys/mman.h>

#define PAGE_PRESENT (UINT64_C(1) << 63)
#define PAGE_OF_FILE (UINT64_C(1) << 61)
#define PAGE_EXCLUSIVE (UINT64_C(1) << 56)

// Small areas lie side by side, so one read serves many.
enum {
    LEAST_PAGES_PER_READ = 128
};

void pages_open(struct pages *pages) {
    pages->pagemap = proc_open("pagemap");
    pages->first = pages->count = 0;
}

void pages_close(struct pages *pages) {
    if (pages->pagemap >= 0) {
        file_close(pages->pagemap);
    }
}

uint64_t pages_resident(uintptr_t start, uintptr_t end) {
    size_t size = memory_page_size();
    uint64_t resident = 0;
    for (size_t page = (start + size - 1) / size; page < end / size; page += PAGES_PER_WINDOW) {
        unsigned char states[PAGES_PER_WINDOW];
        size_t count = end / size - page < PAGES_PER_WINDOW ? end / size - page : PAGES_PER_WINDOW;
        if (mincore((void *)(page * size), count * size, states) != 0) {
            continue;
        }
        for (size_t i = 0; i < count; i++) {
            resident += (states[i] & 1U) * size;
        }
    }
    return resident;
}

uintptr_t pages_next_resident(uintptr_t start, uintptr_t end) {
    size_t size = memory_page_size();
    // The very next page is the likeliest, so the first question is a small one.
    for (size_t most = 1; start < end; most = PAGES_PER_WINDOW) {
        unsigned char states[PAGES_PER_WINDOW];
        size_t count = (end - start) / size < most ? (end - start) / size : most;
        if (count == 0 || mincore((void *)start, count * size, states) != 0) {
            break;
        }
        for (size_t i = 0; i < count; i++, start += size) {
            if ((states[i] & 1U) != 0) {
                return start;
            }
        }
    }
    return end;
}

bool pages_peek(void *out, uintptr_t address, size_t size) {
    uintptr_t page = address & ~(memory_page_size() - 1);
    return pages_resident(page, page + memory_page_size()) > 0 && probe_read(out, address, size);
}

static bool fill_window(struct pages *pages, size_t first, size_t wanted) {
    wanted = wanted < LEAST_PAGES_PER_READ ? LEAST_PAGES_PER_READ : wanted;
    wanted = wanted > PAGES_PER_WINDOW ? PAGES_PER_WINDOW : wanted;
    const size_t entry = sizeof pages->window[0];
    ssize_t got = file_read_at(pages->pagemap, pages->window, wanted * entry, first * entry);
    pages->first = first;
    pages->count = got > 0 ? (size_t)got / entry : 0;
    return pages->count > 0;
}

struct tally pages_count(struct pages *pages, const struct area *area) {
    bool may_be_file = (area->flags & (AREA_FILE | AREA_SHARED)) != 0;
    if (!may_be_file && (area->owner == OWNER_JAVA_HEAP || area->owner == OWNER_ARENA ||
                         area->owner == OWNER_STACK)) {
        return (struct tally){.likely = pages_resident(area->start, area->end)};
    }
    if (pages->pagemap < 0) {
        uint64_t resident = pages_resident(area->start, area->end);
        return may_be_file ? (struct tally){.file = resident}
                           : (struct tally){.doubtful = resident};
    }
    size_t size = memory_page_size();
    size_t end = area->end / size;
    struct tally tally = {0};
    for (size_t page = area->start / size; page < end; page++) {
        if (page - pages->first >= pages->count && !fill_window(pages, page, end - page)) {
            break;
        }
        uint64_t entry = pages->window[page - pages->first];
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

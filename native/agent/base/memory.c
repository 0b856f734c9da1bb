#include "base/memory.h"

#include "base/lock.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAX_REGIONS = 4096,
    PAGES_PER_QUERY = 4096
};

enum {
    EXTENSION = 1 << 20
};

enum region_kind {
    PLAIN,
    SPARSE,
    RESERVED
};

struct region {
    char *start;
    size_t size;
    bool sparse;
};

static struct lock regions_lock;
static struct region regions[MAX_REGIONS];
static size_t region_count;
static atomic_ptrdiff_t sparse_bytes;

size_t memory_page_size(void) {
    return (size_t)getpagesize();
}

// Raw system calls, because an allocator may replace mmap and would count these pages as its own.
static char *map_lazy_pages(size_t size, enum region_kind kind) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    char *start = (char *)syscall(SYS_mmap, NULL, size, PROT_NONE, flags, -1, 0L);
    if (start == MAP_FAILED) {
        return NULL;
    }
    // Under mlockall, or with huge pages, reserved space would all become resident.
    syscall(SYS_munlock, start, size);
    syscall(SYS_madvise, start, size, MADV_NOHUGEPAGE);
    if (kind != RESERVED && syscall(SYS_mprotect, start, size, PROT_READ | PROT_WRITE) != 0) {
        syscall(SYS_munmap, start, size);
        return NULL;
    }
    return start;
}

static void *map_region(size_t size, enum region_kind kind) {
    size_t page = memory_page_size();
    size = (size + page - 1) & ~(page - 1);
    lock_acquire(&regions_lock);
    char *start = region_count < MAX_REGIONS ? map_lazy_pages(size, kind) : NULL;
    if (start != NULL) {
        regions[region_count++] = (struct region){start, size, kind == SPARSE};
    }
    lock_release(&regions_lock);
    return start;
}

void *memory_map(size_t size) {
    return map_region(size, PLAIN);
}

void *memory_map_sparse(size_t size) {
    return map_region(size, SPARSE);
}

struct reserve memory_reserve(size_t size) {
    return (struct reserve){map_region(size, RESERVED), size, 0};
}

bool memory_extend(struct reserve *reserve, size_t size) {
    if (size <= reserve->usable) {
        return true;
    }
    size_t usable = (size / EXTENSION + 1) * EXTENSION;
    usable = usable < reserve->size ? usable : reserve->size;
    if (size > usable || syscall(SYS_mprotect, (char *)reserve->start + reserve->usable,
                                 usable - reserve->usable, PROT_READ | PROT_WRITE) != 0) {
        return false;
    }
    reserve->usable = usable;
    return true;
}

void memory_count_written(ptrdiff_t bytes) {
    atomic_fetch_add_explicit(&sparse_bytes, bytes, memory_order_relaxed);
}

void memory_unmap(void *start) {
    lock_acquire(&regions_lock);
    for (size_t i = 0; start != NULL && i < region_count; i++) {
        if (regions[i].start == start) {
            syscall(SYS_munmap, start, regions[i].size);
            regions[i] = regions[--region_count];
            break;
        }
    }
    lock_release(&regions_lock);
}

void memory_discard(void *start, size_t size) {
    uintptr_t mask = memory_page_size() - 1;
    uintptr_t first = ((uintptr_t)start + mask) & ~mask;
    uintptr_t end = ((uintptr_t)start + size) & ~mask;
    if (first >= end) {
        return;
    }
    // The program may have called mlockall since, and the kernel does not drop locked pages.
    syscall(SYS_munlock, first, end - first);
    if (syscall(SYS_madvise, first, end - first, MADV_DONTNEED) != 0) {
        memset((void *)first, 0, end - first);
    }
}

static size_t resident_in(struct region region) {
    size_t page = memory_page_size();
    size_t resident = 0;
    for (size_t done = 0; done < region.size; done += PAGES_PER_QUERY * page) {
        uint64_t states[PAGES_PER_QUERY / sizeof(uint64_t)] = {0}; // A byte a page.
        size_t pages = (region.size - done) / page;
        pages = pages < PAGES_PER_QUERY ? pages : PAGES_PER_QUERY;
        if (mincore(region.start + done, pages * page, (unsigned char *)states) != 0) {
            break;
        }
        // The product has the sum of the eight low bits in its top byte.
        const uint64_t low_bits = UINT64_C(0x0101010101010101);
        for (size_t i = 0; i * sizeof *states < pages; i++) {
            resident += ((states[i] & low_bits) * low_bits >> 56) * page;
        }
    }
    return resident;
}

size_t memory_resident(void) {
    size_t resident = (size_t)atomic_load_explicit(&sparse_bytes, memory_order_relaxed);
    // The lock is not held across the queries, so that no hook waits for them.
    for (size_t i = 0;; i++) {
        lock_acquire(&regions_lock);
        struct region region = i < region_count ? regions[i] : (struct region){0};
        lock_release(&regions_lock);
        if (region.start == NULL) {
            return resident;
        }
        resident += region.sparse ? 0 : resident_in(region);
    }
}

void memory_for_each(void (*visit)(uintptr_t start, size_t size, void *context), void *context) {
    lock_acquire(&regions_lock);
    for (size_t i = 0; i < region_count; i++) {
        visit((uintptr_t)regions[i].start, regions[i].size, context);
    }
    lock_release(&regions_lock);
}

void memory_after_fork(void) {
    lock_reset(&regions_lock);
}

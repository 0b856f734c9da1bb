#include "base/memory.h"

#include "base/file.h"
#include "base/lock.h"
#include "base/sandbox.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAX_REGIONS = 4096,
    PAGES_PER_QUERY = 1024
};

enum {
    EXTENSION = 1 << 20,
    PLENTY = 1 << 30
};

enum region_kind {
    PLAIN,
    SPARSE,
    RESERVED
};

struct region {
    char *start;
    size_t size;
    size_t counted_size; // The part whose pages are worth asking the kernel about.
};

static struct region regions[MAX_REGIONS];
static size_t region_count;
static size_t mapped_bytes;
static atomic_size_t ceiling = SIZE_MAX;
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
    lock_acquire(LOCK_REGIONS);
    bool has_room = region_count < MAX_REGIONS && size <= ceiling && mapped_bytes <= ceiling - size;
    char *start = has_room ? map_lazy_pages(size, kind) : NULL;
    if (start != NULL) {
        regions[region_count++] = (struct region){start, size, kind == PLAIN ? size : 0};
        mapped_bytes += size;
    }
    lock_release(LOCK_REGIONS);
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
    lock_acquire(LOCK_REGIONS);
    for (size_t i = 0; i < region_count; i++) {
        regions[i].counted_size =
            regions[i].start == reserve->start ? usable : regions[i].counted_size;
    }
    lock_release(LOCK_REGIONS);
    return true;
}

void memory_count_written(ptrdiff_t bytes) {
    atomic_fetch_add_explicit(&sparse_bytes, bytes, memory_order_relaxed);
}

void memory_unmap(void *start) {
    lock_acquire(LOCK_REGIONS);
    for (size_t i = 0; start != NULL && i < region_count; i++) {
        if (regions[i].start == start) {
            syscall(SYS_munmap, start, regions[i].size);
            mapped_bytes -= regions[i].size;
            regions[i] = regions[--region_count];
            break;
        }
    }
    lock_release(LOCK_REGIONS);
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

// A sandbox may kill for mincore, and a process that has changed its user may not open pagemap.
static size_t count_resident(int pagemap, uintptr_t first_page, size_t pages) {
    uint64_t entries[PAGES_PER_QUERY];
    unsigned char *states = (unsigned char *)entries;
    size_t page = memory_page_size();
    size_t count = 0;
    if (pagemap >= 0) {
        ssize_t size =
            file_read_at(pagemap, entries, pages * sizeof *entries, first_page * sizeof *entries);
        for (ssize_t i = 0; i < size / (ssize_t)sizeof *entries; i++) {
            count += entries[i] >> 63;
        }
    } else if (mincore((void *)(first_page * page), pages * page, states) == 0) {
        for (size_t i = 0; i < pages; i++) {
            count += states[i] & 1U;
        }
    }
    return count;
}

static size_t resident_in(struct region region, int pagemap) {
    size_t page = memory_page_size();
    size_t end = ((uintptr_t)region.start + region.counted_size + page - 1) / page;
    size_t count = 0;
    for (size_t at = (uintptr_t)region.start / page; at < end; at += PAGES_PER_QUERY) {
        count +=
            count_resident(pagemap, at, end - at < PAGES_PER_QUERY ? end - at : PAGES_PER_QUERY);
    }
    return count * page;
}

// The lock is not held across the queries, so that no hook waits for them.
static struct region region_at(size_t index) {
    lock_acquire(LOCK_REGIONS);
    struct region region = index < region_count ? regions[index] : (struct region){0};
    lock_release(LOCK_REGIONS);
    return region;
}

bool memory_resident(size_t *resident) {
    *resident = (size_t)atomic_load_explicit(&sparse_bytes, memory_order_relaxed);
    int pagemap = file_open("/proc/thread-self/pagemap");
    if (pagemap < 0 && sandbox_has_filter()) {
        return false;
    }
    struct region region;
    for (size_t i = 0; (region = region_at(i)).start != NULL; i++) {
        *resident += resident_in(region, pagemap);
    }
    if (pagemap >= 0) {
        file_close(pagemap);
    }
    return true;
}

void memory_set_ceiling(size_t bytes) {
    ceiling = bytes;
}

bool memory_is_scarce(void) {
    return ceiling < PLENTY;
}

void memory_for_each(void (*visit)(uintptr_t start, size_t size, void *context), void *context) {
    lock_acquire(LOCK_REGIONS);
    for (size_t i = 0; i < region_count; i++) {
        visit((uintptr_t)regions[i].start, regions[i].size, context);
    }
    lock_release(LOCK_REGIONS);
}

bool memory_or_fail(bool is_there, struct failure *failure) {
    return is_there ||
           fail(failure, "the process has no address space to spare; set a lower memlimit");
}

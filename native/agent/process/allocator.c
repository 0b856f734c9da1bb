#include "process/allocator.h"

#include "base/notice.h"
#include "base/probe.h"
#include "functions/functions.h"
#include "process/glibc_bins.h"
#include "process/glibc_totals.h"
#include "process/libraries.h"
#include "process/pace.h"

#include <dlfcn.h>
#include <stddef.h>
#include <stdio.h>

typedef int mallctl_function(const char *name, void *old, size_t *old_size, void *new, size_t size);
typedef int property_function(const char *name, size_t *value);
typedef void process_info_function(size_t *elapsed, size_t *user, size_t *system, size_t *rss,
                                   size_t *peak_rss, size_t *committed, size_t *peak_committed,
                                   size_t *faults);

enum allocator_kind {
    ALLOCATOR_OTHER,
    ALLOCATOR_GLIBC,
    ALLOCATOR_JEMALLOC,
    ALLOCATOR_TCMALLOC,
    ALLOCATOR_MIMALLOC
};

// glibc counts its free chunks one by one, while the threads that use their arena wait.
enum {
    MOST_FREE_CHUNKS = 100000
};
#define LONGEST_COUNT (60 * MILLISECOND)

static bool is_too_fragmented;
static struct arenas arenas;
static enum allocator_kind kind;
static uintptr_t query;
static uint64_t cache_key;

// A function of that name in another library would describe an allocator that is not in use.
static uintptr_t find_beside(uintptr_t malloc_address, const char *name) {
    void *found = dlsym(RTLD_DEFAULT, name);
    Dl_info allocator;
    Dl_info library;
    if (found == NULL) {
        dlerror();
        return 0;
    }
    bool beside = dladdr((void *)malloc_address, &allocator) != 0 && dladdr(found, &library) != 0 &&
                  allocator.dli_fbase == library.dli_fbase;
    return beside ? (uintptr_t)found : 0;
}

// A block of the agent's own shows whether chunks are as expected. It also has glibc set up its
// main arena. Once for a process, since a thread's first block may cost it a new arena.
static struct arenas probe_glibc(uintptr_t malloc_address) {
    void *block = ((void *(*)(size_t))malloc_address)(1);
    if (block == NULL) {
        return (struct arenas){0};
    }
    struct chunk chunk;
    bool is_known = probe_read(&chunk, (uintptr_t)block - CHUNK_HEADER, CHUNK_HEADER) &&
                    chunk_size(&chunk) - functions_usable_size(block) <= CHUNK_HEADER;
    ((void (*)(void *))real_functions[FUNCTION_free])(block);
    probe_read(&cache_key, (uintptr_t)block + sizeof cache_key, sizeof cache_key);
    return is_known ? arenas_find(libraries_find(malloc_address).data) : (struct arenas){0};
}

void allocator_identify(uintptr_t malloc_address) {
    if (find_beside(malloc_address, "gnu_get_libc_version") != 0) {
        query = find_beside(malloc_address, "mallinfo2");
        kind = ALLOCATOR_GLIBC;
        arenas = arenas.main != 0 ? arenas : probe_glibc(malloc_address);
        is_too_fragmented = false;
    } else if ((query = find_beside(malloc_address, "mallctl")) != 0) {
        kind = ALLOCATOR_JEMALLOC;
    } else if ((query = find_beside(malloc_address, "MallocExtension_GetNumericProperty")) != 0) {
        kind = ALLOCATOR_TCMALLOC;
    } else if ((query = find_beside(malloc_address, "mi_process_info")) != 0) {
        kind = ALLOCATOR_MIMALLOC;
    } else {
        kind = ALLOCATOR_OTHER;
    }
}

static bool set_totals(struct allocator_totals *totals, size_t in_use, size_t held) {
    *totals = (struct allocator_totals){in_use, held > in_use ? held - in_use : 0, 0};
    return true;
}

static bool jemalloc_totals(mallctl_function *mallctl, struct allocator_totals *totals) {
    uint64_t epoch = 1; // Writing it refreshes the statistics.
    size_t allocated;
    size_t resident;
    size_t size = sizeof(size_t);
    return mallctl("epoch", NULL, NULL, &epoch, sizeof epoch) == 0 &&
           mallctl("stats.allocated", &allocated, &size, NULL, 0) == 0 &&
           mallctl("stats.resident", &resident, &size, NULL, 0) == 0 &&
           set_totals(totals, allocated, resident);
}

static bool tcmalloc_totals(property_function *property, struct allocator_totals *totals) {
    size_t allocated;
    size_t held;
    size_t unmapped;
    if (!property("generic.current_allocated_bytes", &allocated)) {
        return false;
    }
    // Only newer versions have the first, which includes their own bookkeeping.
    if (property("generic.total_physical_bytes", &held)) {
        return set_totals(totals, allocated, held);
    }
    return property("generic.heap_size", &held) &&
           property("tcmalloc.pageheap_unmapped_bytes", &unmapped) && unmapped <= held &&
           set_totals(totals, allocated, held - unmapped);
}

static bool brief_glibc_totals(struct allocator_totals *totals) {
    // Without its arenas, nothing would tell whether asking stalls the program.
    if (!arenas_for_each(arenas, NULL, NULL)) {
        arenas = (struct arenas){0};
        notice_raise("unknown-malloc-layout",
                     "This glibc lays out its arenas in a way that the recorder does not know, so "
                     "it was not asked for its totals, and --memory counts its memory as "
                     "unexplained. --leaks is not affected.");
        return false;
    }
    // Each time, since a program can free millions of blocks between two calls.
    is_too_fragmented = is_too_fragmented || glibc_has_free_chunks(arenas, MOST_FREE_CHUNKS);
    if (is_too_fragmented) {
        notice_raise("fragmented-heap",
                     "glibc has so many free chunks that asking for its totals would stall the "
                     "program. What it retains is estimated from a sample, and a full cache that "
                     "turns over may look like a leak.");
        return false;
    }
    int64_t began = thread_cpu_time();
    bool known = glibc_totals(query, totals);
    is_too_fragmented = thread_cpu_time() - began > LONGEST_COUNT;
    return known;
}

bool allocator_totals(struct allocator_totals *totals) {
    switch (kind) {
    case ALLOCATOR_GLIBC:
        return brief_glibc_totals(totals);
    case ALLOCATOR_JEMALLOC:
        return jemalloc_totals((mallctl_function *)query, totals);
    case ALLOCATOR_TCMALLOC:
        return tcmalloc_totals((property_function *)query, totals);
    default:
        return false;
    }
}

struct arenas allocator_arenas(void) {
    return kind == ALLOCATOR_GLIBC ? arenas : (struct arenas){0};
}

uint64_t allocator_cache_key(void) {
    return cache_key;
}

static bool jemalloc_number(const char *table, unsigned index, const char *column, size_t *value) {
    char name[64];
    size_t size = sizeof *value;
    snprintf(name, sizeof name, "%s.%u.%s", table, index, column);
    return ((mallctl_function *)query)(name, value, &size, NULL, 0) == 0;
}

void allocator_for_each_size_class(void (*visit)(size_t size, size_t count, void *context),
                                   void *context) {
    // Arena 4096 stands for all of them.
    static const struct {
        const char *sizes, *counts, *count;
    } tables[] = {{"arenas.bin", "stats.arenas.4096.bins", "curregs"},
                  {"arenas.lextent", "stats.arenas.4096.lextents", "curlextents"}};
    for (size_t table = 0; kind == ALLOCATOR_JEMALLOC && table < COUNT_OF(tables); table++) {
        size_t size;
        size_t count;
        for (unsigned i = 0; jemalloc_number(tables[table].sizes, i, "size", &size) &&
                             jemalloc_number(tables[table].counts, i, tables[table].count, &count);
             i++) {
            visit(size, count, context);
        }
    }
}

// mi_stats_get adds nothing: only a debug build counts the bytes in use.
uint64_t allocator_committed(void) {
    size_t committed = 0;
    if (kind == ALLOCATOR_MIMALLOC) {
        ((process_info_function *)query)(NULL, NULL, NULL, NULL, NULL, &committed, NULL, NULL);
    }
    return committed <= INT64_MAX ? committed : 0; // It is a signed counter.
}

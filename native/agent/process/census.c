#include "process/census.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/notice.h"
#include "base/probe.h"
#include "functions/functions.h"
#include "hotspot/hotspot.h"
#include "process/counters.h"
#include "process/glibc_free.h"
#include "process/lines.h"
#include "process/maps.h"
#include "process/owners.h"
#include "process/pages.h"
#include "process/smaps.h"
#include "process/stacks.h"

// Even absent pages cost time, and a sanitizer or a database may map terabytes.
#define LARGEST_SPARSE_AREA (UINT64_C(256) << 30)

// An idle Java thread has under half of this resident.
#define LARGE_STACK (UINT64_C(256) << 10)

struct census {
    int64_t next_buffer_search;
    struct process_layout layout;
    struct owners owners;
    uint64_t unexplained_at_search;
    uint64_t least_ownerless;
    struct pages pages;
    struct folders folders;
};

struct resident {
    uint64_t total;
    uint64_t owned[OWNER_COUNT];
};

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t excess(uint64_t a, uint64_t b) {
    return a > b ? a - b : 0;
}

static double share(uint64_t part, uint64_t whole) {
    return part < whole ? (double)part / (double)whole : 1;
}

void census_say_no_memory(void) {
    notice_raise("no-memory-for-parts",
                 "The recorder had no memory to split RSS into its parts, so --memory lacks some "
                 "or all of its snapshots.");
}

struct census *census_new(void) {
    struct census *census = memory_map(sizeof *census);
    if (census != NULL) {
        census->owners.search_jvm = true;
        census->least_ownerless = UINT64_MAX;
    }
    return census;
}

void census_free(struct census *census) {
    if (census != NULL) {
        layout_free(&census->layout);
        buffer_free(&census->owners.jvm_spaces);
        memory_unmap(census);
    }
}

static void add_tally(struct tally *sum, struct tally more) {
    sum->anonymous += more.anonymous;
    sum->file += more.file;
    sum->doubtful += more.doubtful;
}

// Gives true if it passed over a file that is too large to look at.
static bool tally_areas(struct census *census, uint64_t rss, struct tally tallies[OWNER_COUNT]) {
    bool passed_over_file = false;
    for (size_t i = 0; i < layout_count(&census->layout); i++) {
        const struct area *area = &layout_areas(&census->layout)[i];
        if ((area->flags & AREA_ACCESSIBLE) == 0) {
            continue;
        }
        if (area->end - area->start > LARGEST_SPARSE_AREA + 4 * rss) {
            passed_over_file |= area->owner == OWNER_FILE;
            continue;
        }
        struct tally tally = pages_count(&census->pages, area);
        add_tally(&tallies[area->owner], tally);
        census->folders.all[area->folder].resident += tally.anonymous + tally.file;
    }
    return passed_over_file;
}

// The kernel's own counts settle what the pages leave in doubt.
static bool count_resident(struct census *census, struct counters *after,
                           struct resident *resident) {
    struct counters before;
    struct tally tallies[OWNER_COUNT] = {0};
    if (!counters_read(&before)) {
        return false;
    }
    bool is_by_page = pages_are_known(&census->pages);
    bool passed_over_file = is_by_page && tally_areas(census, before.rss, tallies);
    if ((!is_by_page && !smaps_count(&census->layout, before.rss, tallies, &census->folders)) ||
        !counters_read(after)) {
        return false;
    }
    struct tally all = {0};
    for (int owner = 0; owner < OWNER_COUNT; owner++) {
        add_tally(&all, tallies[owner]);
    }
    uint64_t file = after->rss - after->anonymous;
    double file_share = share(file + excess(before.rss - before.anonymous, file), all.file);
    uint64_t fewest = least(before.anonymous, after->anonymous);
    double doubtful_share = share(excess(fewest, all.anonymous), all.doubtful);
    if (all.anonymous + all.doubtful == 0) {
        notice_raise("no-resident-parts", "This kernel does not tell which pages are resident, so "
                                          "--memory cannot split RSS.");
        return false;
    }
    if (!is_by_page) {
        notice_raise("parts-by-mapping",
                     "The process may not read its own /proc/self/pagemap, as after a change of "
                     "user, so its pages were counted by mapping. Where two parts share a mapping, "
                     "the pages that may be either's are unexplained. Blocks that were never "
                     "touched can hide as much of what malloc retains.");
    }
    tallies[OWNER_FILE].file += passed_over_file ? excess(file, all.file) : 0;
    *resident = (struct resident){0};
    for (int owner = 0; owner < OWNER_COUNT; owner++) {
        resident->owned[owner] =
            tallies[owner].anonymous + (uint64_t)((double)tallies[owner].file * file_share +
                                                  (double)tallies[owner].doubtful * doubtful_share);
        resident->owned[owner] &= -memory_page_size();
        resident->total += resident->owned[owner];
    }
    // Pages that came too late for the list of areas, or lie behind PROT_NONE.
    uint64_t unseen = excess(least(before.rss, after->rss), resident->total);
    resident->owned[OWNER_NONE] += unseen;
    resident->total += unseen;
    return true;
}

static uint64_t glibc_retained(struct census *census, const struct allocator_totals *totals,
                               const struct resident *resident) {
    uint64_t arenas = resident->owned[OWNER_ARENA];
    if (totals == NULL) {
        return least(
            glibc_estimate_resident_free_bytes(&census->pages, allocator_arenas(), &census->layout),
            arenas);
    }
    uint64_t most = least(totals->retained, arenas);
    uint64_t fewest = least(excess(arenas, totals->in_use - totals->mapped_singly), most);
    if (most - fewest <= resident->total / 500) {
        return fewest + (most - fewest) / 2;
    }
    uint64_t absent = glibc_absent_free_bytes(&census->pages, allocator_arenas(), totals->retained);
    return fewest + excess(least(totals->retained - absent, most), fewest);
}

// Other allocators' pages bear no mark. They get as many ownerless ones as they say they hold.
static void split_malloc(struct census *census, const struct allocator_totals *totals,
                         const struct resident *resident, struct resident_parts_event *parts) {
    uint64_t ownerless = resident->owned[OWNER_NONE];
    uint64_t held = resident->owned[OWNER_ARENA] + resident->owned[OWNER_LARGE_BLOCK];
    uint64_t retained = 0;
    if (allocator_arenas().main != 0) {
        retained = glibc_retained(census, totals, resident);
    } else if (totals != NULL) {
        held = least(totals->in_use + totals->retained, ownerless);
        retained = least(totals->retained, held);
        ownerless -= held;
    } else if ((held = least(allocator_committed(), ownerless)) > 0) {
        ownerless -= held;
        notice_raise(
            "malloc-not-split",
            "mimalloc does not tell how much of its memory is free, so --memory counts all "
            "of it as in use. --leaks shows what the program has not freed.");
    }
    // A bundled allocator is not asked, since its library may be unloaded. It grows within mappings
    // that are older than the recording, so it gets whatever the ownerless pages have gained.
    census->least_ownerless = least(census->least_ownerless, ownerless);
    if (atomic_load(&bundled_allocator_was_sampled)) {
        held += ownerless - census->least_ownerless;
        ownerless = census->least_ownerless;
    }
    parts->malloc_in_use = (int64_t)(held - retained);
    parts->malloc_retained = (int64_t)retained;
    parts->unexplained = (int64_t)ownerless;
}

// The JVM may have mapped more out of the hooks' sight, as it does under `nommap`.
static void plan_search(struct census *census, bool just_searched, uint64_t unexplained,
                        uint64_t rss) {
    if (just_searched || unexplained < census->unexplained_at_search) {
        census->unexplained_at_search = unexplained;
    }
    census->owners.search_jvm |= unexplained > census->unexplained_at_search + rss / 100;
}

static int64_t number_at(uintptr_t address) {
    int64_t number;
    return address != 0 && probe_read(&number, address, sizeof number) ? number : 0;
}

static int64_t jvm_count(const char *name) {
    return number_at(vm_is_ready() ? vm_counter(name) : 0);
}

// In milliseconds. 0 when no timer frees idle monitors, and -1 when each safepoint does.
static int64_t monitor_interval(void) {
    bool is_asynchronous = vm_is_ready() && vm_flag("AsyncDeflationInterval") != 0;
    return is_asynchronous ? number_at(vm_flag("GuaranteedAsyncDeflationInterval")) : -1;
}

// The classes that count them may be loaded at any time, or never.
static void take_buffers(struct census *census, struct resident_parts_event *parts) {
    parts->direct_buffer_count = parts->mapped_buffer_count = -1;
    if (!vm_is_ready()) {
        return;
    }
    int64_t now = clock_ticks();
    if (now >= census->next_buffer_search) {
        census->next_buffer_search = vm_find_buffer_totals() ? INT64_MAX : 4 * now + 5 * SECOND;
    }
    struct buffer_total direct = vm_direct_buffers();
    struct buffer_total mapped = vm_mapped_buffers();
    parts->direct_buffer_count = direct.count;
    parts->direct_buffers = direct.bytes;
    parts->mapped_buffer_count = mapped.count;
    parts->mapped_buffers = mapped.bytes;
}

static bool take_parts(struct census *census, const struct allocator_totals *totals,
                       struct resident_parts_event *parts) {
    struct maps_summary maps = maps_read(&census->layout, &census->folders);
    if (maps.count == 0) {
        return false;
    }
    bool searching = census->owners.search_jvm;
    owners_assign(&census->owners, &census->layout, &census->pages, allocator_arenas(), totals);
    struct counters counters;
    struct resident resident;
    if (!layout_is_whole(&census->layout)) {
        census_say_no_memory();
        return false;
    }
    if (!count_resident(census, &counters, &resident)) {
        return false;
    }
    parts->rss = (int64_t)resident.total;
    parts->java_heap = (int64_t)resident.owned[OWNER_JAVA_HEAP];
    parts->jvm = (int64_t)resident.owned[OWNER_JVM];
    parts->thread_stacks = (int64_t)resident.owned[OWNER_STACK];
    parts->mappings = (int64_t)resident.owned[OWNER_MAPPING];
    parts->files = (int64_t)resident.owned[OWNER_FILE];
    parts->agent = (int64_t)resident.owned[OWNER_AGENT];
    split_malloc(census, totals, &resident, parts);
    parts->reclaimable = (int64_t)least(counters.page_cache, resident.total);
    parts->repeated = maps.heap_views > 1
                          ? (int64_t)excess(resident.owned[OWNER_JAVA_HEAP],
                                            maps.size_of_heap_views / maps.heap_views)
                          : 0;
    parts->java_heap_limit = number_at(vm_is_ready() ? vm_flag("MaxHeapSize") : 0);
    parts->loaded_classes = jvm_count("java.cls.loadedClasses") +
                            jvm_count("java.cls.sharedLoadedClasses") -
                            jvm_count("java.cls.unloadedClasses");
    parts->stack_count = (int64_t)census->owners.stack_count;
    uint64_t stacks = resident.owned[OWNER_STACK];
    parts->unused_stacks =
        stacks > census->owners.stack_count * LARGE_STACK
            ? (int64_t)stacks_estimate_unused(&census->layout, &census->pages, stacks)
            : 0;
    parts->code_cache = vm_is_ready() ? (int64_t)code_cache_committed() : 0;
    parts->code_cache_limit = vm_is_ready() ? (int64_t)code_cache.size : 0;
    parts->monitor_interval = monitor_interval();
    take_buffers(census, parts);
    parts->mapping_count = (int64_t)maps.count;
    parts->mapping_limit = (int64_t)number_in_file("/proc/sys/vm/max_map_count");
    plan_search(census, searching, (uint64_t)parts->unexplained, resident.total);
    return true;
}

bool census_take(struct census *census, const struct allocator_totals *totals,
                 struct resident_parts_event *parts) {
    pages_open(&census->pages);
    bool is_taken = take_parts(census, totals, parts);
    pages_close(&census->pages);
    return is_taken;
}

bool census_suspects_jvm(const struct census *census) {
    return census->owners.search_jvm && vm_is_ready();
}

const struct process_layout *census_layout(const struct census *census) {
    return &census->layout;
}

void census_emit_folders(const struct census *census, struct buffer *out, int64_t time) {
    folders_emit(&census->folders, out, time);
}

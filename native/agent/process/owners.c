#include "process/owners.h"

#include "base/memory.h"
#include "base/notice.h"
#include "hotspot/hotspot.h"
#include "mappings/ledger.h"
#include "process/glibc_heap.h"
#include "process/jvm_spaces.h"
#include "process/libraries.h"
#include "process/stacks.h"

enum {
    MOST_AGENT_REGIONS = 4096,
    // Blocks may be freed between the totals and the search, but hardly each time.
    MOST_MISSES = 3,
};

static void claim_agent_region(uintptr_t start, size_t size, void *context) {
    struct process_layout *layout = context;
    // The list may not grow now: that would map memory under the lock that is held.
    if (layout->claims.capacity - layout->claims.size >= sizeof(struct area)) {
        layout_claim(layout, start, start + size, OWNER_AGENT);
    }
}

static void claim_recorded(const struct range *range, void *context) {
    layout_claim(context, range->start, range->end,
                 range->owner == RANGE_OF_JVM ? OWNER_JVM : OWNER_MAPPING);
}

static void give_files_away(struct process_layout *layout) {
    for (size_t i = 0; i < layout_count(layout); i++) {
        struct area *area = &layout_areas(layout)[i];
        if (area->owner == OWNER_NONE && (area->flags & AREA_FILE) != 0) {
            area->owner = (area->flags & AREA_CLASSES) != 0 ? OWNER_JVM : OWNER_FILE;
        }
    }
}

static void check_large_blocks(struct owners *owners, const struct allocator_totals *totals,
                               uint64_t found) {
    owners->has_seen_large_block |= found > 0;
    bool is_miss = !owners->has_seen_large_block && totals != NULL && totals->mapped_singly > 0;
    owners->misses_of_large_blocks = is_miss ? owners->misses_of_large_blocks + 1 : 0;
    if (owners->misses_of_large_blocks == MOST_MISSES) {
        notice_raise("unknown-large-blocks",
                     "glibc says that it has mapped large blocks, but none has a header that the "
                     "recorder knows. What is resident of them is counted as unexplained.");
    }
}

void owners_assign(struct owners *owners, struct process_layout *layout, struct pages *pages,
                   struct arenas arenas, const struct allocator_totals *totals) {
    bool glibc = arenas.main != 0;
    buffer_reserve(&layout->claims, MOST_AGENT_REGIONS * sizeof(struct area));
    memory_for_each(claim_agent_region, layout);
    struct span heap = {0};
    if (vm_java_heap(&heap.start, &heap.end)) {
        layout_claim_with_files(layout, heap.start, heap.end, OWNER_JAVA_HEAP);
    }
    struct span jvm_data = libraries_claim(layout);

    if (glibc) {
        glibc_claim_arenas(layout, pages);
    }
    owners->stack_count = stacks_claim_running(layout, pages);
    ledger_for_each_anonymous(claim_recorded, layout);
    layout_settle(layout);

    uint64_t large_blocks = glibc ? glibc_claim_large_blocks(layout, pages, 0) : 0;
    owners->stack_count += stacks_claim_ended(layout, pages);
    if (owners->search_jvm && jvm_data.end != 0) {
        jvm_spaces_find(&owners->jvm_spaces, layout, pages, jvm_data, glibc);
        owners->search_jvm = false;
    }
    jvm_spaces_claim(&owners->jvm_spaces, layout);
    if (glibc) {
        // The rest are merged with a mapping below them.
        uint64_t most = totals ? totals->mapped_singly - totals->mapped_singly / 64 : UINT64_MAX;
        large_blocks +=
            glibc_claim_large_blocks(layout, pages, most > large_blocks ? most - large_blocks : 0);
        check_large_blocks(owners, totals, large_blocks);
        glibc_claim_main_mappings(layout, pages, arenas);
    }
    give_files_away(layout);
}

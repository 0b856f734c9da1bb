#include "process/glibc_free.h"

#include "base/hash.h"
#include "base/memory.h"
#include "process/glibc_bins.h"

enum {
    MOST_STEPS = 1 << 15,
    LARGE_CHUNK = 64 << 10,
    SAMPLES = 1024,
    SAMPLE_SIZE = 4096,
};

struct survey {
    struct pages *pages;
    uint64_t smallest, largest; // A larger size was read from a chunk that had just changed.
    uint64_t seen, absent;
};

static uint64_t absent_within(struct pages *pages, uintptr_t chunk, size_t size) {
    size_t page = memory_page_size();
    uintptr_t first = (chunk + sizeof(struct chunk) + page - 1) & -page;
    uintptr_t end = (chunk + size) & -page;
    return first < end ? end - first - pages_resident(pages, first, end) : 0;
}

static void count_chunk(uintptr_t address, size_t size, bool is_top, void *context) {
    struct survey *survey = context;
    if ((is_top || size >= survey->smallest) && size <= survey->largest) {
        survey->seen += size;
        survey->absent += absent_within(survey->pages, address, size);
    }
}

uint64_t glibc_absent_free_bytes(struct pages *pages, struct arenas arenas, uint64_t free_bytes) {
    struct survey survey = {pages, .largest = free_bytes};
    struct bin_walk walk = {FIRST_BIN_OF_PAGES, MOST_STEPS, count_chunk, .context = &survey};
    glibc_walk_bins(arenas, &walk);
    if (walk.is_partial && survey.seen > 0) {
        return (uint64_t)((double)survey.absent / (double)survey.seen * (double)free_bytes);
    }
    return survey.absent < free_bytes ? survey.absent : free_bytes;
}

// The resident bytes of the small free chunks that start in one sample. A chunk is free if the
// next in its list points back to it.
static uint64_t free_in_sample(struct pages *pages, const struct process_layout *layout,
                               uintptr_t start) {
    uintptr_t words[(SAMPLE_SIZE + CHUNK_ALIGNMENT) / sizeof(uintptr_t)];
    if (!pages_peek(pages, words, start, sizeof words)) {
        return 0;
    }
    uint64_t found = 0;
    for (size_t at = 0; at < SAMPLE_SIZE; at += CHUNK_ALIGNMENT) {
        const uintptr_t *chunk = &words[at / sizeof words[0]];
        size_t size = chunk[1] & ~(size_t)CHUNK_FLAGS;
        struct chunk next;
        if (size >= sizeof next && size < LARGE_CHUNK && size % CHUNK_ALIGNMENT == 0 &&
            layout_find(layout, chunk[2]) != NULL && layout_find(layout, chunk[3]) != NULL &&
            pages_peek(pages, &next, chunk[2], sizeof next) && next.previous == start + at) {
            found += size - absent_within(pages, start + at, size);
        }
    }
    return found;
}

static uint64_t samples_in(const struct area *area) {
    bool is_heap = area->owner == OWNER_ARENA && area_is_plain(area);
    return is_heap ? (area->end - area->start) / SAMPLE_SIZE : 0;
}

uint64_t glibc_estimate_resident_free_bytes(struct pages *pages, struct arenas arenas,
                                            const struct process_layout *layout) {
    const struct area *areas = layout_areas(layout);
    uint64_t total = 0;
    for (size_t i = 0; i < layout_count(layout); i++) {
        total += samples_in(&areas[i]);
    }
    struct survey survey = {pages, LARGE_CHUNK, .largest = total * SAMPLE_SIZE};
    struct bin_walk walk = {FIRST_BIN_OF_64K, MOST_STEPS, count_chunk, .context = &survey};
    glibc_walk_bins(arenas, &walk);

    // One sample in each stride, and the same ones each time, so that noise does not look like
    // growth.
    uint64_t stride = 1;
    while (total / stride >= 2 * SAMPLES) {
        stride *= 2;
    }
    uint64_t sampled = 0;
    for (size_t i = 0; i < layout_count(layout); i++) {
        uint64_t count = samples_in(&areas[i]);
        for (uint64_t first = 0; first < count; first += stride) {
            uint64_t chosen = first + hash_mix(areas[i].start, first) % stride;
            sampled += chosen < count
                           ? free_in_sample(pages, layout, areas[i].start + chosen * SAMPLE_SIZE)
                           : 0;
        }
    }
    return survey.seen - survey.absent + sampled * stride;
}

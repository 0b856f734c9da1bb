#include "process/jvm_spaces.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/notice.h"
#include "base/probe.h"
#include "hotspot/hotspot.h"

enum {
    MOST_DEPTH = 3,
    MOST_NEARBY_OBJECTS = 12000,
    MOST_OBJECTS = 1 << 15,
    MOST_CANDIDATES = 1 << 13,
    SEEN_SLOTS = 2 * MOST_OBJECTS,
    // Objects' sizes are unknown. Those that a global points to, like the heap's, are the largest.
    GLOBAL_OBJECT_SIZE = 2048,
    OBJECT_SIZE = 512,
    SMALLEST_SPACE = 32 << 10,
    MOST_GUARD = 256 << 10,
};

struct object {
    uintptr_t address;
    unsigned depth;
};

struct search {
    const struct process_layout *layout;
    const struct pages *pages;
    bool has_arenas;
    size_t object_count, candidate_count;
    struct object objects[MOST_OBJECTS];
    struct span candidates[MOST_CANDIDATES];
    uintptr_t seen[SEEN_SLOTS];
};

// The JVM tells where a file's classes are. An AOT cache's code is mapped apart from them.
bool jvm_spaces_is_archive(uintptr_t start, uint64_t file) {
    static uint64_t archive;
    if (vm_has_archived_classes_at(start)) {
        archive = file;
    }
    return file == archive;
}

// All of it is mapped, and is the JVM's or nobody's.
static bool may_be_space(const struct process_layout *layout, struct span span) {
    for (uintptr_t at = span.start; at < span.end;) {
        const struct area *area = layout_find(layout, at);
        if (area == NULL || (area->owner != OWNER_NONE && area->owner != OWNER_JVM) ||
            (area->flags & (AREA_FILE | AREA_CLASSES)) == AREA_FILE) {
            return false;
        }
        at = area->end;
    }
    return true;
}

static bool is_new(struct search *search, uintptr_t key) {
    size_t slot = hash_mix(0, key) % SEEN_SLOTS;
    while (search->seen[slot] != 0 && search->seen[slot] != key) {
        slot = (slot + 1) % SEEN_SLOTS;
    }
    bool unseen = search->seen[slot] == 0;
    search->seen[slot] = key;
    return unseen;
}

static bool add_candidate(struct search *search, uintptr_t start, uintptr_t end) {
    struct span span = {start, end};
    if (end <= start || end - start < SMALLEST_SPACE ||
        search->candidate_count == MOST_CANDIDATES || !may_be_space(search->layout, span) ||
        !is_new(search, hash_mix(hash_mix(0, start), end) | 1)) {
        return false;
    }
    search->candidates[search->candidate_count++] = span;
    return true;
}

// A thread has such a pair too, but it describes what lies below the address.
static bool is_stack_top_and_size(const struct process_layout *layout, uintptr_t top, size_t size) {
    const struct area *stack = layout_find(layout, top - 1);
    return stack != NULL && stack->owner == OWNER_STACK && size <= top - stack->start + MOST_GUARD;
}

static void add_object(struct search *search, uintptr_t address, unsigned depth) {
    if (address % sizeof(uintptr_t) != 0 || address < SMALLEST_SPACE) {
        return;
    }
    const struct area *area = layout_find(search->layout, address);
    if (area != NULL && area_is_plain(area) &&
        area->owner == (search->has_arenas ? OWNER_ARENA : OWNER_NONE) &&
        search->object_count < MOST_OBJECTS && is_new(search, address)) {
        search->objects[search->object_count++] = (struct object){address, depth};
    }
}

static void scan(struct search *search, struct object object, size_t size) {
    uintptr_t words[GLOBAL_OBJECT_SIZE / sizeof(uintptr_t)];
    bool read = search->has_arenas || object.depth == 0
                    ? probe_read(words, object.address, size)
                    : pages_peek(search->pages, words, object.address, size);
    size_t count = read ? size / sizeof words[0] : 0;
    uintptr_t within_page = memory_page_size() - 1;
    bool describes_space = false;
    for (size_t i = 0; i + 1 < count; i++) {
        if (words[i] != 0 && words[i + 1] != 0 && ((words[i] | words[i + 1]) & within_page) == 0) {
            describes_space |= !is_stack_top_and_size(search->layout, words[i], words[i + 1]) &&
                               add_candidate(search, words[i], words[i] + words[i + 1]);
            describes_space |= add_candidate(search, words[i], words[i + 1]);
        }
    }
    // Metaspace is a list of any length, so an object that describes a space is always followed.
    if (describes_space ||
        (object.depth < MOST_DEPTH && search->object_count < MOST_NEARBY_OBJECTS)) {
        for (size_t i = 0; i < count; i++) {
            add_object(search, words[i], object.depth + 1);
        }
    }
}

// The kernel merges neighbours that are alike, so an edge may show only in the next candidate.
static bool is_edge(const struct search *search, uintptr_t address, bool is_start) {
    const struct area *area = layout_find(search->layout, address);
    if (area == NULL || area->start == address) {
        return true;
    }
    for (size_t i = 0; i < search->candidate_count; i++) {
        struct span other = search->candidates[i];
        if ((is_start ? other.end : other.start) == address) {
            return true;
        }
    }
    return false;
}

void jvm_spaces_find(struct buffer *spaces, const struct process_layout *layout,
                     const struct pages *pages, struct span jvm_data, bool has_arenas) {
    struct search *search = memory_map(sizeof *search);
    if (search == NULL) {
        notice_raise("no-jvm-search", "There was no memory to look for the JVM's older spaces, so "
                                      "--memory counts them as unexplained.");
        return;
    }
    search->layout = layout;
    search->pages = pages;
    search->has_arenas = has_arenas;
    for (uintptr_t at = jvm_data.start & -sizeof(uintptr_t); at < jvm_data.end;
         at += GLOBAL_OBJECT_SIZE - sizeof(uintptr_t)) {
        size_t left = jvm_data.end - at;
        scan(search, (struct object){at, 0}, left < GLOBAL_OBJECT_SIZE ? left : GLOBAL_OBJECT_SIZE);
    }
    for (size_t i = 0; i < search->object_count; i++) {
        struct object object = search->objects[i];
        size_t size = object.depth == 1 ? GLOBAL_OBJECT_SIZE : OBJECT_SIZE;
        size_t left = layout_find(layout, object.address)->end - object.address;
        scan(search, object, left < size ? left : size);
    }
    spaces->size = 0;
    for (size_t i = 0; i < search->candidate_count; i++) {
        struct span span = search->candidates[i];
        if (is_edge(search, span.start, true) || is_edge(search, span.end, false)) {
            buffer_bytes(spaces, &span, sizeof span);
        }
    }
    memory_unmap(search);
}

void jvm_spaces_claim(struct buffer *spaces, struct process_layout *layout) {
    struct span *spans = (struct span *)spaces->bytes;
    size_t kept = 0;
    for (size_t i = 0; i < spaces->size / sizeof *spans; i++) {
        if (may_be_space(layout, spans[i])) {
            layout_claim(layout, spans[i].start, spans[i].end, OWNER_JVM);
            spans[kept++] = spans[i];
        }
    }
    spaces->size = kept * sizeof *spans;
    layout_settle(layout);
}

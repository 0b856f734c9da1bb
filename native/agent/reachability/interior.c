// Pointers into a block that are the usual way to hold it.
#include "reachability/interior.h"

#include "base/memory.h"
#include "base/probe.h"

enum {
    WORD = sizeof(uintptr_t)
};

// A block of a page or more may hold a guard.
static bool read_word(const struct areas *areas, const struct block *block, uintptr_t address,
                      uintptr_t *word) {
    if (address % WORD != 0 || areas_readable(areas, address, WORD) < WORD ||
        (block->size >= memory_page_size() && !probe_readable(address, WORD))) {
        return false;
    }
    *word = *(const uintptr_t *)address;
    return true;
}

// A table in a library whose first entry that is not null leads into a library's code.
static bool points_at_virtual_table(const struct areas *areas, const struct block *block,
                                    uintptr_t address) {
    enum {
        ENTRIES_TO_TRY = 8
    };
    uintptr_t table = 0;
    const struct area *area =
        read_word(areas, block, address, &table) ? areas_find(areas, table) : NULL;
    if (!area || area->kind != AREA_FILE) {
        return false;
    }
    for (uintptr_t i = 0, entry = 0; i < ENTRIES_TO_TRY; i++) {
        // The file may be shorter than its mapping.
        if (!probe_read(&entry, table + i * WORD, WORD)) {
            return false;
        }
        if (entry != 0) {
            area = areas_find(areas, entry);
            return area && area->is_executable && area->kind == AREA_FILE;
        }
    }
    return false;
}

bool interior_is_usual(const struct areas *areas, const struct block *block, uintptr_t pointer) {
    size_t offset = pointer - block->start;
    uintptr_t first = 0;
    uintptr_t second = 0;
    if (offset % WORD != 0 || !read_word(areas, block, block->start, &first)) {
        return false;
    }
    // After the count of new[], or after a length, as SQLite keeps one.
    if (offset == WORD && first > 0 && (block->size - WORD) % first == 0) {
        return true;
    }
    // After the length, capacity and share count of libstdc++'s older std::string.
    if (offset == 3 * (size_t)WORD && read_word(areas, block, block->start + WORD, &second) &&
        first <= second && offset + second + 1 == block->size) {
        return true;
    }
    // At a base class other than the first.
    return offset + WORD <= block->size && points_at_virtual_table(areas, block, block->start) &&
           points_at_virtual_table(areas, block, pointer);
}

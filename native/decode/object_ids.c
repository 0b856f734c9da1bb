#include "object_ids.h"

#include "graph.h"

#include <string.h>

enum {
    WORDS = 8,
    BITS = 64 * WORDS,
    ALIGNMENT = 8,
    LEAST_TABLE = 1 << 12,
};

struct page {
    uint64_t key;
    uint32_t first_number;
    uint16_t before[WORDS];
    uint64_t bits[WORDS];
};

// The JVM makes up unaligned ids for value objects that it has flattened.
static uint64_t position_of(uint64_t id) {
    return id % ALIGNMENT == 0 ? id / ALIGNMENT : id | UINT64_C(1) << 63;
}

static uint32_t *entry_of(const struct jfr_ids *ids, uint64_t key) {
    const struct page *pages = ids->pages.items;
    uint32_t *table = ids->table.items;
    for (size_t at = key * UINT64_C(0x9E3779B97F4A7C15) >> 32;; at++) {
        uint32_t *entry = &table[at & (ids->table.count - 1)];
        if (*entry == 0 || pages[*entry - 1].key == key) {
            return entry;
        }
    }
}

static struct page *find_page(struct jfr_ids *ids, uint64_t key) {
    struct page *pages = ids->pages.items;
    if (ids->pages.count == 0) {
        return NULL;
    }
    if (pages[ids->last_page].key != key) {
        uint32_t entry = *entry_of(ids, key);
        if (entry == 0) {
            return NULL;
        }
        ids->last_page = entry - 1;
    }
    return &pages[ids->last_page];
}

static bool grow_table(struct jfr_ids *ids) {
    size_t count = ids->table.count > 0 ? 2 * ids->table.count : LEAST_TABLE;
    if (!jfr_list_reserve(&ids->table, sizeof(uint32_t), count - ids->table.count)) {
        return false;
    }
    ids->table.count = count;
    memset(ids->table.items, 0, count * sizeof(uint32_t));
    const struct page *pages = ids->pages.items;
    for (size_t i = 0; i < ids->pages.count; i++) {
        *entry_of(ids, pages[i].key) = (uint32_t)i + 1;
    }
    return true;
}

bool ids_add(struct jfr_ids *ids, uint64_t id) {
    uint64_t position = position_of(id);
    struct page *page = find_page(ids, position / BITS);
    if (page == NULL) {
        if (2 * ids->pages.count >= ids->table.count && !grow_table(ids)) {
            return false;
        }
        page = list_add(&ids->pages, sizeof *page);
        if (page == NULL) {
            return false;
        }
        *page = (struct page){.key = position / BITS};
        *entry_of(ids, page->key) = (uint32_t)ids->pages.count;
    }
    page->bits[position % BITS / 64] |= UINT64_C(1) << position % 64;
    return true;
}

size_t jfr_ids_number(struct jfr_ids *ids) {
    struct page *pages = ids->pages.items;
    size_t count = 0;
    for (size_t i = 0; i < ids->pages.count; i++) {
        pages[i].first_number = (uint32_t)count;
        for (size_t word = 0; word < WORDS; word++) {
            pages[i].before[word] = (uint16_t)((uint32_t)count - pages[i].first_number);
            count += (size_t)__builtin_popcountll(pages[i].bits[word]);
        }
    }
    return count;
}

uint32_t jfr_ids_find(struct jfr_ids *ids, uint64_t id) {
    uint64_t position = position_of(id);
    const struct page *page = id != 0 ? find_page(ids, position / BITS) : NULL;
    size_t word = position % BITS / 64;
    uint64_t bit = UINT64_C(1) << position % 64;
    if (page == NULL || (page->bits[word] & bit) == 0) {
        return JFR_NO_NODE;
    }
    return page->first_number + page->before[word] +
           (uint32_t)__builtin_popcountll(page->bits[word] & (bit - 1));
}

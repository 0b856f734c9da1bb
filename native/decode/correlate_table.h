// The hash tables of a correlation: live blocks by address, and numbers by a pair of pool keys.
// A zeroed table is empty. Functions that add return null or false when memory runs out.
#pragma once

#include "correlate_sites.h"

// Entries are numbered from 1, so that 0 ends a chain.
struct block_table {
    struct correlate_block *blocks;
    uint32_t *buckets; // Twice `capacity`.
    uint32_t used, capacity, first_unused;
    unsigned shift;
};

struct key_entry {
    uint64_t first, second;
    uint32_t value;
    bool flag, taken;
};

struct key_table {
    struct key_entry *entries;
    size_t count, capacity;
};

static inline uint64_t table_hash(uint64_t key) {
    return (key ^ (key >> 32)) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline struct correlate_block *block_find(const struct block_table *table,
                                                 uint64_t address) {
    if (table->capacity == 0) {
        return NULL;
    }
    uint32_t number = table->buckets[table_hash(address) >> table->shift];
    while (number != 0 && table->blocks[number - 1].address != address) {
        number = table->blocks[number - 1].next;
    }
    return number == 0 ? NULL : &table->blocks[number - 1];
}

// The entry of the pair, or else the free one where it belongs. The table must not be empty.
static inline struct key_entry *key_place(const struct key_table *table, uint64_t first,
                                          uint64_t second) {
    size_t index = (size_t)(table_hash(table_hash(first) + second) >> 32);
    for (;; index++) {
        struct key_entry *entry = &table->entries[index & (table->capacity - 1)];
        if (!entry->taken || (entry->first == first && entry->second == second)) {
            return entry;
        }
    }
}

static inline const struct key_entry *key_find(const struct key_table *table, uint64_t first,
                                               uint64_t second) {
    const struct key_entry *entry = table->count == 0 ? NULL : key_place(table, first, second);
    return entry != NULL && entry->taken ? entry : NULL;
}

bool block_add(struct block_table *table, const struct correlate_block *block);
void block_remove(struct block_table *table, struct correlate_block *block);
void block_table_clear(struct block_table *table);

bool key_add(struct key_table *table, struct key_entry entry);
void key_table_clear(struct key_table *table);

// Makes room for one more item in an array of `count`, and returns where the array now is.
void *array_reserve(void *items, size_t count, size_t *capacity, size_t item_size);

// The hash tables of a correlation.
#include "correlate_table.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 256,
    MOST_BLOCKS = 1 << 30
};

void *array_reserve(void *items, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity) {
        return items;
    }
    size_t larger = *capacity == 0 ? FIRST_CAPACITY : 2 * *capacity;
    void *moved = realloc(items, larger * item_size);
    if (moved != NULL) {
        *capacity = larger;
    }
    return moved;
}

static uint32_t *bucket_of(const struct block_table *table, uint64_t address) {
    return &table->buckets[table_hash(address) >> table->shift];
}

static void link_block(struct block_table *table, uint32_t number) {
    uint32_t *bucket = bucket_of(table, table->blocks[number - 1].address);
    table->blocks[number - 1].next = *bucket;
    *bucket = number;
}

// Only a table in which every entry is in use grows.
static bool grow_blocks(struct block_table *table) {
    size_t capacity = table->capacity;
    struct correlate_block *blocks =
        capacity < MOST_BLOCKS
            ? array_reserve(table->blocks, table->used, &capacity, sizeof *blocks)
            : NULL;
    if (blocks == NULL) {
        return false;
    }
    table->blocks = blocks;
    uint32_t *buckets = calloc(2 * capacity, sizeof *buckets);
    if (buckets == NULL) {
        return false;
    }
    free(table->buckets);
    table->buckets = buckets;
    table->capacity = (uint32_t)capacity;
    table->shift = 64 - (unsigned)__builtin_ctzll(2 * capacity);
    for (uint32_t number = 1; number <= table->used; number++) {
        link_block(table, number);
    }
    return true;
}

bool block_add(struct block_table *table, const struct correlate_block *block) {
    uint32_t number = table->first_unused;
    if (number != 0) {
        table->first_unused = table->blocks[number - 1].next;
    } else if (table->used < table->capacity || grow_blocks(table)) {
        number = ++table->used;
    } else {
        return false;
    }
    table->blocks[number - 1] = *block;
    link_block(table, number);
    return true;
}

void block_remove(struct block_table *table, struct correlate_block *block) {
    uint32_t number = (uint32_t)(block - table->blocks) + 1;
    uint32_t *link = bucket_of(table, block->address);
    while (*link != number) {
        link = &table->blocks[*link - 1].next;
    }
    *link = block->next;
    block->address = 0;
    block->next = table->first_unused;
    table->first_unused = number;
}

void block_table_clear(struct block_table *table) {
    free(table->blocks);
    free(table->buckets);
    *table = (struct block_table){0};
}

static bool grow_keys(struct key_table *table) {
    struct key_table larger = *table;
    larger.capacity = table->capacity == 0 ? FIRST_CAPACITY : 2 * table->capacity;
    larger.entries = calloc(larger.capacity, sizeof *larger.entries);
    if (larger.entries == NULL) {
        return false;
    }
    for (size_t index = 0; index < table->capacity; index++) {
        const struct key_entry *entry = &table->entries[index];
        if (entry->taken) {
            *key_place(&larger, entry->first, entry->second) = *entry;
        }
    }
    free(table->entries);
    *table = larger;
    return true;
}

bool key_add(struct key_table *table, struct key_entry entry) {
    if (2 * table->count >= table->capacity && !grow_keys(table)) {
        return false;
    }
    entry.taken = true;
    *key_place(table, entry.first, entry.second) = entry;
    table->count++;
    return true;
}

void key_table_clear(struct key_table *table) {
    free(table->entries);
    *table = (struct key_table){0};
}

// Threads allocate, resize and free made-up blocks while another takes stock, again and again.
#include "reachability/inventory.h"

#include "reachability/blocks.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    THREADS = 4,
    PLACES = 5000,
    ROUNDS = 40000,
    STRIDE = 48
};

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

static size_t sizes[THREADS][PLACES]; // One more than the block's size; 0 for no block.
static atomic_uint_fast64_t allocations;

static void *address_of(size_t thread, size_t place) {
    return (void *)(4096 + (place * THREADS + thread) * STRIDE);
}

static void *work(void *argument) {
    size_t thread = (size_t)argument;
    unsigned seed = (unsigned)thread;
    for (int round = 0; round < ROUNDS; round++) {
        size_t place = (size_t)rand_r(&seed) % PLACES;
        size_t size = (size_t)rand_r(&seed) % STRIDE;
        size_t *held = &sizes[thread][place];
        void *block = address_of(thread, place);
        if (*held == 0) {
            inventory_allocated(FUNCTION_malloc, block, size);
            allocations++;
            *held = size + 1;
        } else if (round % 3 == 0) {
            inventory_freeing(block);
            *held = 0;
        } else {
            bool fails = round % 3 == 1 && size > 0;
            REQUIRE(inventory_resizing(block) == *held - 1);
            inventory_resized(block, *held - 1, fails ? NULL : block, size);
            allocations += !fails;
            *held = fails ? *held : size + 1;
        }
    }
    return NULL;
}

static struct inventory_totals take_stock(struct blocks *blocks) {
    inventory_hold();
    struct inventory_totals totals = inventory_totals();
    REQUIRE(blocks_from_inventory(blocks, totals.live_blocks));
    inventory_let_go();
    REQUIRE(totals.allocations - totals.frees == blocks->count);
    return totals;
}

int main(void) {
    pthread_t threads[THREADS];
    struct blocks blocks;
    inventory_open(false);
    for (size_t i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, work, (void *)i);
    }
    for (size_t i = 0; i < THREADS; i++) {
        take_stock(&blocks);
        blocks_free(&blocks);
        pthread_join(threads[i], NULL);
    }
    REQUIRE(take_stock(&blocks).allocations == allocations);
    for (size_t i = 0; i < (size_t)THREADS * PLACES; i++) {
        size_t held = sizes[i % THREADS][i / THREADS];
        uintptr_t start = (uintptr_t)address_of(i % THREADS, i / THREADS);
        const struct block *block = blocks_find(&blocks, start);
        REQUIRE(held ? block && block->size == held - 1 : !block);
        REQUIRE(held < 2 || blocks_find(&blocks, start + held - 2) == block);
        REQUIRE(held < 2 || !blocks_find(&blocks, start + held - 1));
    }
    inventory_close();
    puts("ok");
    return 0;
}

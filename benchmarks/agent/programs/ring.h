// The measured work: malloc/free pairs over a ring of live blocks.
#pragma once

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    RING_BLOCKS = 1024,
    RING_SIZES = 256
};

struct ring {
    uint64_t random;
    uint64_t next;
    uint32_t sizes[RING_SIZES];
    char *blocks[RING_BLOCKS];
};

static struct ring *ring_create(uint32_t smallest, uint32_t largest) {
    struct ring *ring = calloc(1, sizeof *ring);
    ring->random = 0x9e3779b97f4a7c15;
    // Each power of two is equally likely. Even sizes would mostly miss glibc's per-thread cache,
    // and that slower loop would flatter every profiler.
    for (int i = 0; i < RING_SIZES; i++) {
        ring->sizes[i] = lround(smallest * pow((double)largest / smallest, i / (RING_SIZES - 1.0)));
    }
    return ring;
}

// Not inlined, so that a sample has three native frames: malloc, this, and the JNI function.
__attribute__((noinline)) static void ring_turn(struct ring *ring, int64_t pairs) {
    for (int64_t i = 0; i < pairs; i++) {
        ring->random = ring->random * 6364136223846793005u + 1442695040888963407u;
        size_t size = ring->sizes[ring->random >> 56];
        char **slot = &ring->blocks[ring->next++ % RING_BLOCKS];
        free(*slot);
        *slot = malloc(size);
        **slot = 1;
    }
}

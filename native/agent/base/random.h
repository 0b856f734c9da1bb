// Random numbers for sampling, from a state of one word. Any thread, also inside a hook.
#pragma once

#include "base/hash.h"

#include <stdint.h>

static inline uint64_t random_next(uint64_t *state) {
    *state += UINT64_C(0xa0761d6478bd642f);
    return hash_mix(hash_mix(*state, 0), *state >> 29);
}

// Uniform, above 0 and at most 1.
static inline double random_fraction(uint64_t *state) {
    return (double)((random_next(state) >> 11) + 1) * 0x1p-53;
}

// Differs between calls, threads and processes.
uint64_t random_seed(void);

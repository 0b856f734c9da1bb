#include "base/random.h"

#include "base/clock.h"

#include <stdatomic.h>
#include <sys/auxv.h>

uint64_t random_seed(void) {
    static atomic_uint_fast64_t calls;
    // These bytes also make the stack protector's secret, so only a digest of them goes further.
    const void *from_kernel = (const void *)getauxval(AT_RANDOM);
    uint64_t seed = from_kernel != NULL ? hash_bytes(0, from_kernel, 16) : 0;
    seed = hash_mix(seed, (uint64_t)clock_monotonic());
    return hash_mix(seed, atomic_fetch_add_explicit(&calls, 1, memory_order_relaxed));
}

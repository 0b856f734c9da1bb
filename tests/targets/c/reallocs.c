// Each outcome of realloc, and allocations that fail or are empty.
#include "scenario.h"

#include <stdint.h>

void *volatile kept;
static volatile size_t huge = SIZE_MAX / 2 - 4096;

int main(void) {
    void *from_before = malloc(8 << 20);
    start_recording();
    CHECK(realloc(malloc(1001), 0) == NULL);

    kept = malloc(1003);
    CHECK(realloc(kept, huge) == NULL && reallocarray(kept, huge, 16) == NULL);
    CHECK(reallocarray(kept, huge, 1) == NULL);

    void *block = malloc(1005);
    uintptr_t address = (uintptr_t)block;
    CHECK((uintptr_t)realloc(block, 505) == address);

    block = malloc(1007);
    address = (uintptr_t)block;
    CHECK((uintptr_t)realloc(block, 3000007) != address);

    CHECK(malloc(huge) == NULL && calloc(huge, 16) == NULL && posix_memalign(&block, 3, 1009) != 0);
    free(malloc(0));
    kept = realloc(realloc(from_before, 9 << 20), 10 << 20);
    stop_recording();
}

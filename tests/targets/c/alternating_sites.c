// Leaks from three sites in strict rotation, which a fixed stride of sampling would get wrong.
#include <stdlib.h>

#define KEEP __attribute__((noinline))

static void *volatile sink;

static KEEP void small_malloc(void) {
    sink = malloc(17);
}

static KEEP void middle_calloc(void) {
    sink = calloc(1, 101);
}

static KEEP void large_malloc(void) {
    sink = malloc(301);
}

int main(void) {
    for (int round = 0; round < 60000; round++) {
        small_malloc();
        middle_calloc();
        large_malloc();
    }
    return 0;
}

// Allocates the same from each of many stacks: many_sites SITES SIZE BLOCKS.
#include <stdlib.h>

__attribute__((noinline)) static void descend(long depth, size_t size, long blocks) {
    if (depth > 0) {
        descend(depth - 1, size, blocks);
    }
    for (long i = 0; i < blocks; i++) {
        free(malloc(size));
    }
}

int main(int argc, char **argv) {
    descend(atol(argv[1]) - 1, (size_t)atol(argv[2]), atol(argv[3]));
    return 0;
}

// Prints what one of the snapshots' readers finds.
#include "process/cgroup.h"
#include "process/glibc_totals.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *volatile blocks[100000];

// Untouched blocks take address space, but little memory.
static void print_totals_without_mallinfo2(size_t small_count, size_t large_count) {
    for (size_t i = 0; i < small_count; i++) {
        blocks[i] = malloc(120 << 10);
    }
    for (size_t i = 0; i < small_count; i += 2) {
        free(blocks[i]);
    }
    for (size_t i = 0; i < large_count; i++) {
        blocks[i] = malloc(1 << 30);
    }
    struct allocator_totals totals;
    if (glibc_totals(0, &totals)) {
        printf("%" PRIu64 " %" PRIu64 "\n", totals.in_use, totals.retained);
    }
}

int main(int argc, char **argv) {
    if (argc == 4 && strcmp(argv[1], "limit") == 0) {
        static struct cgroup cgroup;
        cgroup_find(&cgroup, argv[2], argv[3]);
        printf("%" PRIu64 "\n", cgroup_limit(&cgroup));
    } else if (argc == 4) {
        print_totals_without_mallinfo2(strtoul(argv[2], NULL, 10), strtoul(argv[3], NULL, 10));
    }
    return 0;
}

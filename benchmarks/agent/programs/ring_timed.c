// The ring without a JVM: ring_timed PAIRS. Prints the process's CPU time for each call, in ns.
#include "ring.h"

#include <stdio.h>
#include <time.h>

static double cpu_nanos(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv) {
    long pairs = argc > 1 ? atol(argv[1]) : 1;
    struct ring *ring = ring_create(16, 4096);
    ring_turn(ring, 100 * RING_BLOCKS);
    double began = cpu_nanos();
    ring_turn(ring, pairs);
    printf("%f\n", (cpu_nanos() - began) / (2.0 * (double)pairs));
    return 0;
}

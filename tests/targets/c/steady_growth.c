// Takes 16 MiB a second by the clock, however it is scheduled, and ends when it has 64 MiB.
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    STEP = 256 << 10,
    STEPS = 256,
    STEP_NANOS = 1000000000 / 64
};

int main(void) {
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    for (int i = 0; i < STEPS; i++) {
        memset(malloc(STEP), 1, STEP);
        due.tv_nsec += STEP_NANOS;
        due.tv_sec += due.tv_nsec / 1000000000;
        due.tv_nsec %= 1000000000;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    }
    return 0;
}

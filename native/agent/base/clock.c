#include "base/clock.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int64_t start_monotonic;
static int64_t start_epoch;

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

void clock_start(void) {
    start_monotonic = read_clock(CLOCK_MONOTONIC);
    start_epoch = read_clock(CLOCK_REALTIME);
}

int64_t clock_ticks(void) {
    return read_clock(CLOCK_MONOTONIC) - start_monotonic;
}

int64_t clock_start_epoch_nanos(void) {
    return start_epoch;
}

int64_t clock_monotonic(void) {
    return read_clock(CLOCK_MONOTONIC);
}

int64_t clock_process_start(void) {
    enum {
        FIELDS_FROM_NAME_TO_START = 20
    };
    char stat[1024];
    file_read_text("/proc/self/stat", stat, sizeof stat);
    const char *at = strrchr(stat, ')');
    for (int i = 0; at != NULL && i < FIELDS_FROM_NAME_TO_START; i++) {
        at = strchr(at + 1, ' ');
    }
    return at != NULL ? strtoll(at, NULL, 10) * (SECOND / sysconf(_SC_CLK_TCK)) : 0;
}

int64_t clock_process_start_epoch_nanos(void) {
    int64_t since_boot = clock_process_start();
    int64_t age = read_clock(CLOCK_BOOTTIME) - since_boot;
    return since_boot != 0 ? read_clock(CLOCK_REALTIME) - age : 0;
}

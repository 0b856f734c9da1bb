#include "base/clock.h"

#include <time.h>

static int64_t start_monotonic;
static int64_t start_epoch;

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

void clock_start(void)
{
    start_monotonic = read_clock(CLOCK_MONOTONIC);
    start_epoch = read_clock(CLOCK_REALTIME);
}

int64_t clock_ticks(void)
{
    return read_clock(CLOCK_MONOTONIC) - start_monotonic;
}

int64_t clock_start_epoch_nanos(void)
{
    return start_epoch;
}

int64_t clock_monotonic(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

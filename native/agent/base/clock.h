// Time. Ticks are nanoseconds since the recording began. Any thread, also inside a hook.
#pragma once

#include <stdint.h>

#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)
// For work that is due once a second: the poll that would do it does not come exactly on time.
#define NEARLY_A_SECOND (950 * MILLISECOND)

// Sets tick 0. Called before any hook records.
void clock_start(void);
int64_t clock_ticks(void);
int64_t clock_start_epoch_nanos(void);
// For timeouts: it does not start again with a recording.
int64_t clock_monotonic(void);
// When the kernel started this process, which exec does not change: since boot, and since 1970.
// To a hundredth of a second, or 0 without /proc. Not for use inside a hook.
int64_t clock_process_start(void);
int64_t clock_process_start_epoch_nanos(void);

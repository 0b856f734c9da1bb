// The process-private futex operations. musl toolchains come without <linux/futex.h>.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

enum {
    FUTEX_SLEEP = 128 | 0,
    FUTEX_ROUSE = 128 | 1,
    FUTEX_COMPARE_AND_REQUEUE = 128 | 4,
    FUTEX_MODIFY_AND_ROUSE = 128 | 5,
};

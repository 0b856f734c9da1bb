// Which tmpfs has gained most, since a cgroup does not say where its shared memory lies.
// One thread at a time, not inside a hook.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TMPFS_LIMIT = 32,
    TMPFS_PATH_SIZE = 120
};

struct tmpfs_mounts {
    bool is_listed;
    size_t count;
    struct tmpfs_mount {
        int64_t used_at_first;
        char path[TMPFS_PATH_SIZE];
    } all[TMPFS_LIMIT];
};

// Since the first call, on a zeroed `mounts`. The path lasts as long as that does. It is empty
// where none has gained anything, and under a seccomp filter, which need not allow statfs.
const char *tmpfs_fastest(struct tmpfs_mounts *mounts, int64_t *gain);

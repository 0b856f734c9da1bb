// The limits of this process's container, under cgroups v1 or v2. Not for use inside a hook.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    CGROUP_PATH_SIZE = PATH_MAX + 32
};

struct cgroup {
    char folder[PATH_MAX]; // Empty when no memory controller is in sight.
    size_t mount_length;   // The start of `folder` that is the mount point.
    bool is_version_1;
};

// From the paths of a process's `cgroup` and `mountinfo` files.
void cgroup_find(struct cgroup *cgroup, const char *membership, const char *mounts);
// Writes the path of one of its files, and gives `path`.
const char *cgroup_file(const struct cgroup *cgroup, const char *name, char path[CGROUP_PATH_SIZE]);
// The lowest limit on the group or on one above it; 0 when there is none. Version 2's
// memory.high counts as one, since a process that cannot get back under it is all but stopped.
uint64_t cgroup_limit(const struct cgroup *cgroup);
// How many more threads this process's groups allow. UINT64_MAX when there is no limit.
uint64_t cgroup_threads_left(void);

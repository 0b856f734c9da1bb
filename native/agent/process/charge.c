#include "process/charge.h"

#include "process/lines.h"

#include <stdio.h>
#include <sys/stat.h>

enum statistic {
    ANONYMOUS,
    FILES, // With shared memory.
    SHARED,
    ACTIVE_FILES, // The two lists that reclaim takes file pages from.
    INACTIVE_FILES,
    SWAP_CACHE,
    ZSWAP,
    SOCKETS,
    KERNEL, // From Linux 5.18. It includes zswap and those below, but not the sockets.
    KERNEL_STACKS,
    PAGE_TABLES,
    PER_CPU,
    RECLAIMABLE_SLABS,
    OTHER_SLABS,
    STATISTIC_COUNT
};

// Their labels in memory.stat: under version 2, and under version 1.
static const char *const labels[STATISTIC_COUNT][2] = {
    [ANONYMOUS] = {"anon ", "total_rss "},
    [FILES] = {"file ", "total_cache "},
    [SHARED] = {"shmem ", "total_shmem "},
    [ACTIVE_FILES] = {"active_file ", "total_active_file "},
    [INACTIVE_FILES] = {"inactive_file ", "total_inactive_file "},
    [SWAP_CACHE] = {"swapcached ", "total_swapcached "},
    [ZSWAP] = {"zswap "},
    [SOCKETS] = {"sock "},
    [KERNEL] = {"kernel "},
    [KERNEL_STACKS] = {"kernel_stack "},
    [PAGE_TABLES] = {"pagetables "},
    [PER_CPU] = {"percpu "},
    [RECLAIMABLE_SLABS] = {"slab_reclaimable "},
    [OTHER_SLABS] = {"slab_unreclaimable "},
};

#define ABSENT UINT64_MAX

struct statistics {
    bool is_version_1;
    uint64_t values[STATISTIC_COUNT];
};

static void take_statistic(char *line, void *context) {
    struct statistics *statistics = context;
    for (size_t i = 0; i < STATISTIC_COUNT; i++) {
        const char *label = labels[i][statistics->is_version_1];
        if (label != NULL) {
            parse_labelled(line, label, &statistics->values[i]);
        }
    }
}

static void take_reclaimable_slabs(char *line, void *bytes) {
    parse_labelled(line, "SReclaimable:", bytes);
}

static int64_t excess(uint64_t a, uint64_t b) {
    return a > b ? (int64_t)(a - b) : 0;
}

static void split_files(const uint64_t *values, struct container_memory_event *event) {
    // Those lists also hold anonymous pages after MADV_FREE.
    uint64_t listed = values[ACTIVE_FILES] + values[INACTIVE_FILES];
    // Old kernels do not tell shared memory from locked pages, which are far rarer.
    event->shared_memory =
        values[SHARED] != ABSENT ? (int64_t)values[SHARED] : excess(values[FILES], listed);
    int64_t cache = excess(values[FILES], (uint64_t)event->shared_memory);
    event->locked_cache = excess((uint64_t)cache, listed);
    event->page_cache = cache - event->locked_cache;
}

static int64_t kernel_in_version_2(const uint64_t *values) {
    if (values[KERNEL] != ABSENT) {
        return excess(values[KERNEL] + values[SOCKETS], values[ZSWAP]);
    }
    return (int64_t)(values[SOCKETS] + values[KERNEL_STACKS] + values[PAGE_TABLES] +
                     values[PER_CPU] + values[RECLAIMABLE_SLABS] + values[OTHER_SLABS]);
}

void charge_read(const struct cgroup *cgroup, struct container_memory_event *event) {
    bool is_version_1 = cgroup->is_version_1;
    char path[CGROUP_PATH_SIZE];
    struct stat status;
    // Only the root has a release_agent in version 1, and only the root lacks memory.current in 2.
    if (cgroup->folder[0] == '\0' ||
        stat(cgroup_file(cgroup, "release_agent", path), &status) == 0) {
        return;
    }
    const char *total = is_version_1 ? "memory.usage_in_bytes" : "memory.current";
    uint64_t charged = number_in_file(cgroup_file(cgroup, total, path));
    struct statistics statistics = {is_version_1, {[SHARED] = ABSENT, [KERNEL] = ABSENT}};
    if (charged == 0 || stat(cgroup->folder, &status) != 0 ||
        !lines_read(cgroup_file(cgroup, "memory.stat", path), take_statistic, &statistics)) {
        return;
    }
    const uint64_t *values = statistics.values;
    event->cgroup_version = is_version_1 ? 1 : 2;
    event->has_subgroups = status.st_nlink > 2;
    event->charged = (int64_t)charged;
    event->anonymous = (int64_t)values[ANONYMOUS];
    event->swap_cache = (int64_t)(values[SWAP_CACHE] + values[ZSWAP]);
    event->sockets = (int64_t)values[SOCKETS];
    split_files(values, event);
    if (is_version_1) { // It counts TCP's buffers apart, and not against the limit.
        event->kernel =
            (int64_t)number_in_file(cgroup_file(cgroup, "memory.kmem.usage_in_bytes", path));
        event->kernel_cache = -1;
        uint64_t of_machine = 0;
        lines_read("/proc/meminfo", take_reclaimable_slabs, &of_machine);
        event->machine_kernel_cache = (int64_t)of_machine;
    } else {
        event->kernel = kernel_in_version_2(values);
        event->kernel_cache = (int64_t)values[RECLAIMABLE_SLABS];
    }
}

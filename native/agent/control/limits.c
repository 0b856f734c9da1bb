#include "control/limits.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/notice.h"
#include "process/cgroup.h"
#include "process/lines.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define MIB (UINT64_C(1) << 20)
// What a recording maps whatever its memlimit, with some room for the names of libraries.
#define LEAST_MAPPED (32 * MIB)
// glibc reserves an arena of 64 MiB for the control thread, and both threads have a stack.
#define THREADS_RESERVE (68 * MIB)

enum {
    // The agent's mappings get a sixteenth of what is left, and everything together a quarter.
    MAPPED_SHARE = 16,
    GREATEST_SHARE = 4,
    // The tables reserve a third more than memlimit, and what is not bound by it needs room too.
    MAPPED_PER_MEMLIMIT = 4,
    FEWEST_THREADS_LEFT = 16
};

static uint64_t limit_on(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

struct usage {
    uint64_t address_space, data, user, threads;
};

static void take_usage(char *line, void *context) {
    struct usage *usage = context;
    parse_labelled(line, "VmSize:", &usage->address_space);
    parse_labelled(line, "VmData:", &usage->data);
    parse_labelled(line, "Uid:", &usage->user);
    parse_labelled(line, "Threads:", &usage->threads);
}

static uint64_t left_of(uint64_t limit, uint64_t used) {
    return limit == RLIM_INFINITY ? UINT64_MAX : limit > used ? limit - used : 0;
}

bool limits_fit_memory(struct options *options, struct failure *failure) {
    struct usage usage = {0};
    proc_lines_read("status", take_usage, &usage);
    uint64_t space = left_of(limit_on(RLIMIT_AS), usage.address_space);
    uint64_t data = left_of(limit_on(RLIMIT_DATA), usage.data);
    uint64_t left = space < data ? space : data;
    const char *which = space < data ? "address space (ulimit -v)" : "data (ulimit -d)";
    uint64_t needed = GREATEST_SHARE * (LEAST_MAPPED + (space < data ? THREADS_RESERVE : 0));
    if (left < needed) {
        return fail(failure,
                    "the process's limit on %s leaves it %" PRIu64 " MiB, of which the agent would "
                    "take too much; raise the limit until it leaves %" PRIu64 " MiB",
                    which, left / MIB, needed / MIB);
    }
    uint64_t share = left / MAPPED_SHARE > LEAST_MAPPED ? left / MAPPED_SHARE : LEAST_MAPPED;
    memory_set_ceiling(left != UINT64_MAX ? share : SIZE_MAX);
    uint64_t memory_limit = (share - LEAST_MAPPED / 4 * 3) / MAPPED_PER_MEMLIMIT / MIB * MIB;
    if (memory_limit < options->memory_limit) {
        options->memory_limit = memory_limit;
        notice_raise("low-memlimit",
                     "The process has a limit on %s, so the agent keeps to memlimit=%" PRIu64 "m.",
                     which, memory_limit / MIB);
    }
    return true;
}

// The kernel holds all threads of a user against that limit, and does not tell their number.
static uint64_t threads_of_user(uid_t user) {
    uint64_t threads = 0;
    DIR *processes = opendir("/proc");
    for (struct dirent *entry; processes != NULL && (entry = readdir(processes)) != NULL;) {
        char path[sizeof entry->d_name + sizeof "/proc//status"];
        struct usage usage = {0};
        snprintf(path, sizeof path, "/proc/%s/status", entry->d_name);
        if (entry->d_name[0] <= '9' && lines_read(path, take_usage, &usage) && usage.user == user) {
            threads += usage.threads;
        }
    }
    if (processes != NULL) {
        closedir(processes);
    }
    return threads;
}

static uint64_t threads_of_machine(void) {
    char load[128];
    file_read_text("/proc/loadavg", load, sizeof load);
    const char *total = strchr(load, '/');
    return total != NULL ? strtoull(total + 1, NULL, 10) : 0;
}

bool limits_allow_threads(void) {
    uint64_t limit = getuid() != 0 ? limit_on(RLIMIT_NPROC) : RLIM_INFINITY;
    return (left_of(limit, threads_of_machine()) >= FEWEST_THREADS_LEFT ||
            left_of(limit, threads_of_user(getuid())) >= FEWEST_THREADS_LEFT) &&
           cgroup_threads_left() >= FEWEST_THREADS_LEFT;
}

#include "process/cgroup.h"

#include "process/lines.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

// Version 1 writes "no limit" as a number near 2^63.
#define UNLIMITED (UINT64_C(1) << 60)

struct search {
    struct cgroup *cgroup;
    const char *controller;
    char group[PATH_MAX];
    bool version_1;
};

static bool lists_controller(char *names, const struct search *search) {
    for (char *name; (name = strsep(&names, ", ")) != NULL;) {
        if (strcmp(name, search->controller) == 0) {
            return true;
        }
    }
    return false;
}

// "4:memory:/group" in version 1, which wins where both are mounted, or "0::/group".
static void take_membership(char *line, void *context) {
    struct search *search = context;
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (line != NULL && !search->version_1 &&
        (*controllers == '\0' || lists_controller(controllers, search))) {
        search->version_1 = *controllers != '\0';
        snprintf(search->group, sizeof search->group, "%s", line);
    }
}

// "id parent device ROOT MOUNT_POINT options... - TYPE source CONTROLLERS"
static void take_mount(char *line, void *context) {
    struct search *search = context;
    char *type = strstr(line, search->version_1 ? " - cgroup " : " - cgroup2 ");
    if (type == NULL || search->cgroup->folder[0] != '\0' ||
        (search->version_1 && !lists_controller(type + 1, search))) {
        return;
    }
    char *fields[5];
    for (int i = 0; i < 5; i++) {
        if ((fields[i] = strsep(&line, " ")) == NULL) {
            return;
        }
    }
    const char *root = unescape_mount_path(fields[3]);
    const char *mount_point = unescape_mount_path(fields[4]);
    size_t shared = strcmp(root, "/") == 0 ? 0 : strlen(root);
    const char *below = search->group + shared;
    if (strncmp(search->group, root, shared) == 0 && (*below == '/' || *below == '\0')) {
        snprintf(search->cgroup->folder, PATH_MAX, "%s%s", mount_point, below);
        search->cgroup->mount_length = strlen(mount_point);
    }
}

static void find(struct cgroup *cgroup, const char *controller, const char *membership,
                 const char *mounts) {
    struct search search = {.cgroup = cgroup, .controller = controller};
    cgroup->folder[0] = '\0';
    if (lines_read(membership, take_membership, &search) && search.group[0] != '\0') {
        lines_read(mounts, take_mount, &search);
    }
    cgroup->is_version_1 = search.version_1;
}

void cgroup_find(struct cgroup *cgroup, const char *membership, const char *mounts) {
    find(cgroup, "memory", membership, mounts);
}

const char *cgroup_file(const struct cgroup *cgroup, const char *name,
                        char path[CGROUP_PATH_SIZE]) {
    (void)snprintf(path, CGROUP_PATH_SIZE, "%s/%s", cgroup->folder, name);
    return path;
}

static uint64_t lower(uint64_t lowest, uint64_t limit) {
    return limit != 0 && limit < lowest ? limit : lowest;
}

static void take_statistic(char *line, void *limit) {
    parse_labelled(line, "hierarchical_memory_limit ", limit);
}

static uint64_t number_in_group(const struct cgroup *cgroup, size_t length, const char *file) {
    char path[CGROUP_PATH_SIZE];
    snprintf(path, sizeof path, "%.*s/%s", (int)length, cgroup->folder, file);
    return number_in_file(path);
}

// The length of the path of the nearest group that is shorter than `below`, or 0.
static size_t group_above(const struct cgroup *cgroup, size_t below) {
    for (size_t end = below - 1; end > 0 && end >= cgroup->mount_length; end--) {
        if (cgroup->folder[end] == '/') {
            return end;
        }
    }
    return 0;
}

uint64_t cgroup_limit(const struct cgroup *cgroup) {
    static const char *const files[][3] = {{"memory.max", "memory.high"},
                                           {"memory.limit_in_bytes"}};
    char path[CGROUP_PATH_SIZE];
    uint64_t inherited = 0;
    // A container sees no group above its own, but version 1 tells their limit here.
    if (cgroup->is_version_1 && cgroup->folder[0] != '\0') {
        lines_read(cgroup_file(cgroup, "memory.stat", path), take_statistic, &inherited);
    }
    uint64_t lowest = lower(UNLIMITED, inherited);
    for (size_t end = strlen(cgroup->folder); end > 0; end = group_above(cgroup, end)) {
        for (const char *const *file = files[cgroup->is_version_1]; *file; file++) {
            lowest = lower(lowest, number_in_group(cgroup, end, *file));
        }
    }
    return lowest == UNLIMITED ? 0 : lowest;
}

uint64_t cgroup_threads_left(void) {
    struct cgroup cgroup;
    find(&cgroup, "pids", "/proc/self/cgroup", "/proc/self/mountinfo");
    uint64_t fewest = UINT64_MAX;
    for (size_t end = strlen(cgroup.folder); end > 0; end = group_above(&cgroup, end)) {
        uint64_t limit = number_in_group(&cgroup, end, "pids.max");
        if (limit != 0) {
            uint64_t used = number_in_group(&cgroup, end, "pids.current");
            uint64_t left = limit > used ? limit - used : 0;
            fewest = left < fewest ? left : fewest;
        }
    }
    return fewest;
}

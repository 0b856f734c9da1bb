#include "process/cgroup.h"

#include "process/lines.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

// Version 1 writes "no limit" as a number near 2^63.
#define UNLIMITED (UINT64_C(1) << 60)

struct search {
    struct cgroup *cgroup;
    char group[PATH_MAX];
    bool version_1;
};

static bool lists_memory(char *names) {
    for (char *name; (name = strsep(&names, ", ")) != NULL;) {
        if (strcmp(name, "memory") == 0) {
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
    if (line != NULL && !search->version_1 && (*controllers == '\0' || lists_memory(controllers))) {
        search->version_1 = *controllers != '\0';
        snprintf(search->group, sizeof search->group, "%s", line);
    }
}

// mountinfo writes blanks and backslashes as three octal digits.
static char *unescape(char *text) {
    char *to = text;
    for (const char *from = text; *from != '\0'; to++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
            from += 4;
        } else {
            *to = *from++;
        }
    }
    *to = '\0';
    return text;
}

// "id parent device ROOT MOUNT_POINT options... - TYPE source CONTROLLERS"
static void take_mount(char *line, void *context) {
    struct search *search = context;
    char *type = strstr(line, search->version_1 ? " - cgroup " : " - cgroup2 ");
    if (type == NULL || search->cgroup->folder[0] != '\0' ||
        (search->version_1 && !lists_memory(type + 1))) {
        return;
    }
    char *fields[5];
    for (int i = 0; i < 5; i++) {
        if ((fields[i] = strsep(&line, " ")) == NULL) {
            return;
        }
    }
    const char *root = unescape(fields[3]);
    const char *mount_point = unescape(fields[4]);
    size_t shared = strcmp(root, "/") == 0 ? 0 : strlen(root);
    const char *below = search->group + shared;
    if (strncmp(search->group, root, shared) == 0 && (*below == '/' || *below == '\0')) {
        snprintf(search->cgroup->folder, PATH_MAX, "%s%s", mount_point, below);
        search->cgroup->mount_length = strlen(mount_point);
    }
}

void cgroup_find(struct cgroup *cgroup, const char *membership, const char *mounts) {
    struct search search = {.cgroup = cgroup};
    cgroup->folder[0] = '\0';
    if (lines_read(membership, take_membership, &search) && search.group[0] != '\0') {
        lines_read(mounts, take_mount, &search);
    }
    cgroup->is_version_1 = search.version_1;
}

static uint64_t lower(uint64_t lowest, uint64_t limit) {
    return limit != 0 && limit < lowest ? limit : lowest;
}

static void take_statistic(char *line, void *limit) {
    parse_labelled(line, "hierarchical_memory_limit ", limit);
}

uint64_t cgroup_limit(const struct cgroup *cgroup) {
    static const char *const files[][3] = {{"memory.max", "memory.high"},
                                           {"memory.limit_in_bytes"}};
    char path[PATH_MAX + 32];
    uint64_t inherited = 0;
    // A container sees no group above its own, but version 1 tells their limit here.
    if (cgroup->is_version_1 && cgroup->folder[0] != '\0') {
        snprintf(path, sizeof path, "%s/memory.stat", cgroup->folder);
        lines_read(path, take_statistic, &inherited);
    }
    uint64_t lowest = lower(UNLIMITED, inherited);
    for (size_t end = strlen(cgroup->folder); end > 0 && end >= cgroup->mount_length; end--) {
        bool is_group = cgroup->folder[end] == '\0' || cgroup->folder[end] == '/';
        for (const char *const *file = files[cgroup->is_version_1]; is_group && *file; file++) {
            snprintf(path, sizeof path, "%.*s/%s", (int)end, cgroup->folder, *file);
            lowest = lower(lowest, number_in_file(path));
        }
    }
    return lowest == UNLIMITED ? 0 : lowest;
}

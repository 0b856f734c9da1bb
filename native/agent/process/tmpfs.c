#include "process/tmpfs.h"

#include "base/sandbox.h"
#include "process/lines.h"

#include <string.h>
#include <sys/vfs.h>

enum {
    TYPE_OF_TMPFS = 0x01021994,
    FIELDS_BEFORE_MOUNT_POINT = 4
};

static int64_t used_at(const char *path) {
    struct statfs status;
    if (statfs(path, &status) != 0 || status.f_type != TYPE_OF_TMPFS) {
        return -1;
    }
    return (int64_t)((status.f_blocks - status.f_bfree) * (uint64_t)status.f_bsize);
}

// "id parent device root MOUNT_POINT OPTIONS ... - TYPE source options"
static void take_mount(char *line, void *context) {
    struct tmpfs_mounts *mounts = context;
    if (mounts->count == TMPFS_LIMIT || strstr(line, " - tmpfs ") == NULL) {
        return;
    }
    for (int i = 0; i < FIELDS_BEFORE_MOUNT_POINT; i++) {
        strsep(&line, " ");
    }
    char *path = strsep(&line, " ");
    if (line == NULL || strncmp(line, "rw", 2) != 0 || strlen(path) >= TMPFS_PATH_SIZE) {
        return;
    }
    struct tmpfs_mount *mount = &mounts->all[mounts->count];
    unescape_mount_path(path);
    memcpy(mount->path, path, strlen(path) + 1);
    mount->used_at_first = used_at(mount->path);
    mounts->count += mount->used_at_first >= 0;
}

const char *tmpfs_fastest(struct tmpfs_mounts *mounts, int64_t *gain) {
    const char *fastest = "";
    *gain = 0;
    if (sandbox_has_filter()) {
        return fastest;
    }
    if (!mounts->is_listed) {
        mounts->is_listed = true;
        proc_lines_read("mountinfo", take_mount, mounts);
    }
    for (size_t i = 0; i < mounts->count; i++) {
        int64_t gained = used_at(mounts->all[i].path) - mounts->all[i].used_at_first;
        if (gained > *gain) {
            *gain = gained;
            fastest = mounts->all[i].path;
        }
    }
    return fastest;
}

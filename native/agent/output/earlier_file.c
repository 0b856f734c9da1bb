#include "output/earlier_file.h"

#include "base/clock.h"
#include "base/file.h"
#include "output/file_name.h"
#include "schema.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_from_before_exec(const char *path) {
    uint8_t header[CHUNK_HEADER_SIZE];
    int fd = file_open(path);
    if (fd < 0) {
        return false;
    }
    bool has_header = file_read(fd, header, sizeof header) == sizeof header;
    file_close(fd);
    if (!has_header || memcmp(header, "FLR", sizeof "FLR") != 0) {
        return false;
    }
    uint64_t start;
    memcpy(&start, header + CHUNK_START_NANOS_OFFSET, sizeof start);
    return (header[CHUNK_FLAGS_OFFSET] & CHUNK_FLAG_LAST_CHUNK) == 0 &&
           (int64_t)__builtin_bswap64(start) >= clock_process_start_epoch_nanos();
}

static bool rename_to_a_free_name(const char *path) {
    for (unsigned number = 1;; number++) {
        char tag[32];
        char other[PATH_MAX];
        struct stat status;
        snprintf(tag, sizeof tag, "old-%u", number);
        if (!file_name_tagged(other, path, tag)) {
            errno = ENAMETOOLONG;
            return false;
        }
        if (lstat(other, &status) != 0) {
            return rename(path, other) == 0;
        }
    }
}

bool earlier_file_set_aside(const char *path, bool follows_exec, struct failure *failure) {
    struct stat status;
    if (lstat(path, &status) != 0) {
        return true;
    }
    if (!S_ISREG(status.st_mode)) {
        errno = EINVAL;
        return fail(failure, "%.700s is a folder, a link or a device; name a plain file", path);
    }
    bool is_worthless = status.st_size == 0 || (follows_exec && is_from_before_exec(path));
    return (is_worthless ? unlink(path) == 0 : rename_to_a_free_name(path)) ||
           fail(failure, "cannot move the earlier %.700s aside: %s; choose another name", path,
                strerror(errno));
}

bool earlier_file_is_in_use(const char *path) {
    struct stat status;
    int fd = lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? file_open(path) : -1;
    if (fd < 0) {
        return false;
    }
    bool is_locked = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    file_close(fd);
    return is_locked;
}

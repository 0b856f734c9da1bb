// Notices what others do to the file while it is being written: rm, mv, or logrotate.
// Writer thread only.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum file_fate {
    FILE_INTACT,
    FILE_MOVED,
    FILE_DELETED,
    FILE_TRUNCATED
};

struct watched_file {
    char link[PATH_MAX]; // Where the kernel last said that it is. Empty without /proc.
    bool had_name;       // Some file systems count no links at all.
};

// For a file that has just been opened.
void watched_file_begin(struct watched_file *file, int fd);
// `size` bytes have been written to `fd`.
enum file_fate watched_file_fate(struct watched_file *file, int fd, uint64_t size);
bool watched_file_is_at(int fd, const char *path);

#include "output/watched_file.h"

#include "base/file.h"
#include "schema.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// NFS and FUSE only hide a file that is deleted while it is open.
static bool is_hidden(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash != NULL && (strncmp(slash, "/.nfs", strlen("/.nfs")) == 0 ||
                             strncmp(slash, "/.fuse_hidden", strlen("/.fuse_hidden")) == 0);
}

// A write that comes just after a truncation restores the size, and leaves zeros before it.
static bool has_lost_its_start(int fd) {
    uint8_t start[64];
    return file_read_at(fd, start, sizeof start, CHUNK_HEADER_SIZE) == sizeof start &&
           memcmp(start, schema_metadata, sizeof start) != 0;
}

static void read_link(char link[PATH_MAX], int fd) {
    char name[64];
    snprintf(name, sizeof name, "/proc/thread-self/fd/%d", fd);
    ssize_t length = readlink(name, link, PATH_MAX - 1);
    link[length > 0 ? length : 0] = '\0';
}

void watched_file_begin(struct watched_file *file, int fd) {
    struct stat status;
    file->had_name = fstat(fd, &status) == 0 && status.st_nlink > 0;
    read_link(file->link, fd);
}

enum file_fate watched_file_fate(struct watched_file *file, int fd, uint64_t size) {
    struct stat status;
    if (fstat(fd, &status) != 0) {
        return errno == ESTALE ? FILE_DELETED : FILE_INTACT; // By another NFS client.
    }
    char link[PATH_MAX];
    read_link(link, fd);
    if ((file->had_name && status.st_nlink == 0) || is_hidden(link)) {
        return FILE_DELETED;
    }
    if ((uint64_t)status.st_size < size || has_lost_its_start(fd)) {
        return FILE_TRUNCATED;
    }
    // The same file can get another path, as after chroot; one that leads nowhere is no news.
    if (strcmp(link, file->link) == 0 || !watched_file_is_at(fd, link)) {
        return FILE_INTACT;
    }
    memcpy(file->link, link, sizeof link);
    return FILE_MOVED;
}

bool watched_file_is_at(int fd, const char *path) {
    struct stat open;
    struct stat named;
    return fstat(fd, &open) == 0 && lstat(path, &named) == 0 && open.st_dev == named.st_dev &&
           open.st_ino == named.st_ino;
}

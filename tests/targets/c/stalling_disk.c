// A FUSE file system that passes on to a folder, and stands still while that has a file "stall".
// Arguments: the folder, and the mount point.
#define FUSE_USE_VERSION 31
#include <errno.h>
#include <fcntl.h>
#include <fuse3/fuse.h>
#include <stdio.h>
#include <unistd.h>

static int folder;

static void obey_stall(void) {
    if (faccessat(folder, "stall", F_OK, 0) == 0) {
        puts("stalled");
    }
    while (faccessat(folder, "stall", F_OK, 0) == 0) {
        usleep(10000);
    }
}

static int answer(long result) {
    return result < 0 ? -errno : (int)result;
}

static void *begin(struct fuse_conn_info *connection, struct fuse_config *settings) {
    (void)connection;
    settings->attr_timeout = 0;
    puts("mounted");
    return NULL;
}

static int describe(const char *path, struct stat *status, struct fuse_file_info *file) {
    (void)file;
    obey_stall();
    return answer(fstatat(folder, path + 1, status, AT_EMPTY_PATH));
}

static int create(const char *path, mode_t mode, struct fuse_file_info *file) {
    int fd = openat(folder, path + 1, file->flags, mode);
    file->fh = fd;
    return fd < 0 ? -errno : 0;
}

static int get(const char *path, char *out, size_t size, off_t at, struct fuse_file_info *file) {
    (void)path;
    obey_stall();
    return answer(pread(file->fh, out, size, at));
}

static int put(const char *path, const char *in, size_t size, off_t at,
               struct fuse_file_info *file) {
    (void)path;
    obey_stall();
    return answer(pwrite(file->fh, in, size, at));
}

// Every close comes here, also a child's.
static int flush(const char *path, struct fuse_file_info *file) {
    (void)path;
    (void)file;
    obey_stall();
    return 0;
}

int main(int argc, char **argv) {
    const struct fuse_operations operations = {.init = begin,
                                               .getattr = describe,
                                               .create = create,
                                               .read = get,
                                               .write = put,
                                               .flush = flush};
    setvbuf(stdout, NULL, _IOLBF, 0);
    folder = argc == 3 ? open(argv[1], O_RDONLY) : -1;
    return fuse_main(3, ((char *[]){argv[0], "-f", argv[2], NULL}), &operations, NULL);
}

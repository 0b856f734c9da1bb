#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

int file_move_up(int fd, int lowest) {
    long moved = fd >= 0 && fd < lowest ? syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, lowest) : -1;
    if (moved < 0) {
        return fd;
    }
    file_close(fd);
    return (int)moved;
}

int file_open(const char *path) {
    long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    return file_move_up((int)fd, FILE_LOWEST_NUMBER);
}

void file_close(int fd) {
    syscall(SYS_close, fd);
}

static ssize_t read_fully(long call, int fd, char *out, size_t size, uint64_t offset) {
    size_t done = 0;
    while (done < size) {
        long count = syscall(call, fd, out + done, size - done, offset + done);
        if (count == 0) {
            break;
        }
        if (count < 0 && errno != EINTR) {
            return -1;
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return (ssize_t)done;
}

ssize_t file_read(int fd, void *out, size_t size) {
    return read_fully(SYS_read, fd, out, size, 0);
}

ssize_t file_read_at(int fd, void *out, size_t size, uint64_t offset) {
    return read_fully(SYS_pread64, fd, out, size, offset);
}

size_t file_read_text(const char *path, char *out, size_t size) {
    ssize_t length = 0;
    int fd = file_open(path);
    if (fd >= 0) {
        length = file_read(fd, out, size - 1);
        file_close(fd);
    }
    length = length > 0 ? length : 0;
    out[length] = '\0';
    return (size_t)length;
}

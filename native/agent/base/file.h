// Reading files by raw system calls, which unlike libc's are no cancellation points.
// Any thread, also inside a hook. They may change errno.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

// Read-only, closed on exec, and never waits for a pipe. -1 on failure.
int file_open(const char *path);
void file_close(int fd);
// Both fill `out` unless the file ends first, and give the count of bytes or -1.
ssize_t file_read(int fd, void *out, size_t size);
ssize_t file_read_at(int fd, void *out, size_t size, uint64_t offset);
// Up to size - 1 bytes of a file, then a NUL. Gives the length: 0 when it cannot be read.
size_t file_read_text(const char *path, char *out, size_t size);

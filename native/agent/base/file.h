// Reading files by raw system calls, which unlike libc's are no cancellation points.
// Any thread, also inside a hook. They may change errno.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

// A program that closes every descriptor, as daemons do, reuses the lowest numbers first. So the
// agent keeps above them, yet within the 64 for which the kernel need not grow its table.
enum {
    FILE_LOWEST_NUMBER = 48
};

// Gives the descriptor's new number, or its old one when none from `lowest` up is free.
int file_move_up(int fd, int lowest);
// Read-only, closed on exec, and never waits for a pipe. -1 on failure.
int file_open(const char *path);
void file_close(int fd);
// Both fill `out` unless the file ends first, and give the count of bytes or -1.
ssize_t file_read(int fd, void *out, size_t size);
ssize_t file_read_at(int fd, void *out, size_t size, uint64_t offset);
// Up to size - 1 bytes of a file, then a NUL. Gives the length: 0 when it cannot be read.
size_t file_read_text(const char *path, char *out, size_t size);

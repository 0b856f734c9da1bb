// The bytes of a loaded library's file, wherever they can still be had.
// Any thread, inside a hook. Nothing here can fault, even when the file shrinks.
#pragma once

#include "elf/loaded.h"

// A file descriptor, or else a range of memory.
struct image {
    int fd;
    uintptr_t start;
    size_t size;
    bool owns_range;
};

// Opens the very file that is loaded, also after it was deleted or replaced.
bool image_open_file(struct image *image, const struct loaded_library *library);
// The library as it lies in memory, where offsets count from its start.
struct image image_in_memory(const struct layout *layout);
void image_close(struct image *image);

bool image_read(const struct image *image, void *out, size_t size, uint64_t offset);

// The library's path: absolute if the kernel tells it, and without " (deleted)".
void image_path(const struct loaded_library *library, char *out, size_t size);

// File mappings summed by folder, so that files from before the recording can be named too.
// One thread at a time, not inside a hook.
#pragma once

#include "output/buffer.h"

#include <stdbool.h>
#include <stdint.h>

// OTHER_FOLDERS takes those for which the table has no room.
enum {
    NO_FOLDER,
    OTHER_FOLDERS,
    FOLDER_LIMIT = 256,
    FOLDER_PATH_SIZE = 400
};

struct folder {
    uint64_t hash;
    uint64_t count, deleted_count, size, resident;
    size_t folder_length;           // The start of `example` that names the folder.
    char example[FOLDER_PATH_SIZE]; // A deleted file, if there is one.
};

struct folders {
    uint16_t count;
    uint16_t latest;
    struct folder all[FOLDER_LIMIT];
};

void folders_clear(struct folders *folders);
// `path` is absolute. Gives its folder's index.
uint16_t folders_add(struct folders *folders, const char *path, uint64_t size, bool deleted);
// The few with the most mappings, and the few with the most resident bytes.
void folders_emit(const struct folders *folders, struct buffer *out, int64_t time);

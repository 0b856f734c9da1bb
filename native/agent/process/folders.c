#include "process/folders.h"

#include "base/hash.h"
#include "schema.h"

#include <stdio.h>
#include <string.h>

enum {
    LEADERS = 3
};

void folders_clear(struct folders *folders) {
    folders->all[NO_FOLDER] = folders->all[OTHER_FOLDERS] = (struct folder){0};
    folders->latest = OTHER_FOLDERS;
    folders->count = OTHER_FOLDERS + 1;
}

static uint16_t find_or_add(struct folders *folders, const char *path, size_t length) {
    uint64_t hash = hash_bytes(1, path, length);
    if (folders->all[folders->latest].hash == hash) {
        return folders->latest;
    }
    for (uint16_t i = OTHER_FOLDERS + 1; i < folders->count; i++) {
        if (folders->all[i].hash == hash) {
            return i;
        }
    }
    if (folders->count == FOLDER_LIMIT) {
        return OTHER_FOLDERS;
    }
    folders->all[folders->count] = (struct folder){.hash = hash, .folder_length = length};
    return folders->count++;
}

uint16_t folders_add(struct folders *folders, const char *path, uint64_t size, bool deleted) {
    size_t length = (size_t)(strrchr(path, '/') - path);
    folders->latest = find_or_add(folders, path, length > 0 ? length : 1);
    struct folder *folder = &folders->all[folders->latest];
    if (folder->count == 0 || (deleted && folder->deleted_count == 0)) {
        snprintf(folder->example, sizeof folder->example, "%s", path);
    }
    folder->count++;
    folder->deleted_count += deleted;
    folder->size += size;
    return folders->latest;
}

static bool is_leader(const struct folders *folders, const struct folder *folder) {
    int more_mappings = 0;
    int more_resident = 0;
    for (uint16_t i = OTHER_FOLDERS; i < folders->count; i++) {
        const struct folder *other = &folders->all[i];
        more_mappings += other->count + (other < folder) > folder->count;
        more_resident += other->resident + (other < folder) > folder->resident;
    }
    return more_mappings < LEADERS || more_resident < LEADERS;
}

void folders_emit(const struct folders *folders, struct buffer *out, int64_t time) {
    for (uint16_t i = OTHER_FOLDERS; i < folders->count; i++) {
        const struct folder *folder = &folders->all[i];
        if (folder->count > 0 && is_leader(folders, folder)) {
            char path[FOLDER_PATH_SIZE];
            snprintf(path, sizeof path, "%.*s", (int)folder->folder_length, folder->example);
            emit_mapped_folder(out, &(struct mapped_folder_event){
                                        .start_time = time,
                                        .path = path,
                                        .example = folder->example,
                                        .count = (int64_t)folder->count,
                                        .deleted_count = (int64_t)folder->deleted_count,
                                        .size = (int64_t)folder->size,
                                        .resident = (int64_t)folder->resident,
                                    });
        }
    }
}

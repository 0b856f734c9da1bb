#include "process/maps.h"

#include "base/hash.h"
#include "process/jvm_spaces.h"
#include "process/lines.h"

#include <stdlib.h>
#include <string.h>

struct reading {
    struct process_layout *layout;
    struct folders *folders;
    struct maps_summary summary;
};

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool strip_ending(char *text, const char *ending) {
    size_t length = strlen(text);
    if (length < strlen(ending) || strcmp(text + length - strlen(ending), ending) != 0) {
        return false;
    }
    text[length - strlen(ending)] = '\0';
    return true;
}

static void classify(struct area *area, char *name, uint64_t file, struct folders *folders) {
    bool deleted = strip_ending(name, " (deleted)");
    if (*name == '\0' || starts_with(name, "[anon") || strcmp(name, "/dev/zero") == 0) {
        return;
    }
    if (strcmp(name, "[heap]") == 0) {
        area->flags |= AREA_BREAK;
    } else if (starts_with(name, "[stack")) {
        area->owner = OWNER_STACK;
    } else if (strcmp(name, "/anon_hugepage") == 0 || strcmp(name, "[vsyscall]") == 0) {
        area->flags = 0; // RSS does not count these.
    } else {
        area->flags |= AREA_FILE;
        if (starts_with(name, "/memfd:java_heap")) { // ZGC
            area->owner = OWNER_JAVA_HEAP;
        } else if (jvm_spaces_is_archive(area->start, file) || strip_ending(name, ".jsa")) {
            // Shared classes, unless they lie in the Java heap. JDK 8 and 11 give only the name.
            area->flags |= AREA_CLASSES;
        } else if (*name == '/') {
            area->folder = folders_add(folders, name, area->end - area->start, deleted);
        }
    }
}

// "START-END rwxp offset device inode NAME"
static void take_line(char *line, void *context) {
    struct reading *reading = context;
    struct area area = {.start = strtoull(line, &line, 16)};
    if (*line != '-') {
        return;
    }
    area.end = strtoull(line + 1, &line, 16);
    if (strnlen(line, 5) < 5) {
        return;
    }
    area.flags =
        (uint8_t)((starts_with(line, " ---") ? 0 : AREA_ACCESSIBLE) |
                  (line[2] == 'w' ? AREA_WRITABLE : 0) | (line[4] == 's' ? AREA_SHARED : 0));
    uint64_t offset = strtoull(line + 5, &line, 16);
    const char *device = line;
    for (int field = 0; field < 2; field++) {
        line += strspn(line, " ");
        line += strcspn(line, " ");
    }
    uint64_t file = hash_bytes(0, device, (size_t)(line - device)) | 1;
    classify(&area, line + strspn(line, " "), file, reading->folders);
    layout_add(reading->layout, area);
    reading->summary.count++;
    if (area.owner == OWNER_JAVA_HEAP) {
        reading->summary.heap_views += offset == 0;
        reading->summary.size_of_heap_views += area.end - area.start;
    }
}

struct maps_summary maps_read(struct process_layout *layout, struct folders *folders) {
    struct reading reading = {layout, folders, {0}};
    layout_clear(layout);
    folders_clear(folders);
    return proc_lines_read("maps", take_line, &reading) ? reading.summary
                                                        : (struct maps_summary){0};
}

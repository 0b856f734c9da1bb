// The process's mappings, from /proc.
#include "reachability/areas.h"

#include "base/file.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_AREAS = 1 << 20,
    TEXT_SIZE = 64 << 10
};

bool areas_open(struct areas *areas) {
    *areas = (struct areas){.all = memory_map(MOST_AREAS * sizeof *areas->all),
                            .text = memory_map(TEXT_SIZE + 1)};
    return areas->all && areas->text;
}

void areas_close(struct areas *areas) {
    memory_unmap(areas->all);
    memory_unmap(areas->text);
}

static bool begins_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static enum area_kind kind_of(const char *name) {
    if (begins_with(name, "[heap]")) {
        return AREA_BRK_HEAP;
    }
    if (begins_with(name, "[stack]")) {
        return AREA_MAIN_STACK;
    }
    if (name[0] != '/' || begins_with(name, "/dev/zero")) {
        return AREA_ANONYMOUS;
    }
    return begins_with(name, "/dev/") && !begins_with(name, "/dev/shm/") ? AREA_DEVICE : AREA_FILE;
}

// START-END PERMISSIONS OFFSET DEVICE INODE NAME
static struct area parse_line(char *line) {
    struct area area = {.start = strtoul(line, &line, 16)};
    area.end = strtoul(line + 1, &line, 16);
    area.is_readable = line[1] == 'r';
    area.is_writable = line[2] == 'w';
    area.is_executable = line[3] == 'x';
    for (int field = 0; field < 4; field++) {
        line += strspn(line, " ");
        line += strcspn(line, " ");
    }
    area.kind = kind_of(line + strspn(line, " "));
    return area;
}

bool areas_read(struct areas *areas) {
    // The process's own entry is empty once its main thread has ended.
    int fd = file_open("/proc/thread-self/maps");
    fd = fd >= 0 ? fd : file_open("/proc/self/maps");
    if (fd < 0) {
        return false;
    }
    size_t held = 0;
    ssize_t size = 0;
    areas->count = 0;
    while ((size = file_read(fd, areas->text + held, TEXT_SIZE - held)) > 0) {
        areas->text[held + (size_t)size] = '\0';
        char *line = areas->text;
        for (char *end = strchr(line, '\n'); end && areas->count < MOST_AREAS;
             end = strchr(line, '\n')) {
            *end = '\0';
            areas->all[areas->count++] = parse_line(line);
            line = end + 1;
        }
        held = strlen(line);
        memmove(areas->text, line, held);
    }
    file_close(fd);
    return size == 0 && held == 0 && areas->count > 0;
}

const struct area *areas_find(const struct areas *areas, uintptr_t address) {
    for (size_t low = 0, high = areas->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct area *area = &areas->all[middle];
        if (address < area->start) {
            high = middle;
        } else if (address >= area->end) {
            low = middle + 1;
        } else {
            return area;
        }
    }
    return NULL;
}

size_t areas_readable(const struct areas *areas, uintptr_t start, size_t size) {
    uintptr_t at = start;
    while (at - start < size) {
        const struct area *area = areas_find(areas, at);
        if (!area || !area->is_readable) {
            break;
        }
        at = area->end;
    }
    return at - start < size ? at - start : size;
}

// The process's mappings, from /proc.
#include "reachability/areas.h"

#include "base/memory.h"
#include "process/lines.h"

#include <stdlib.h>
#include <string.h>

enum {
    SPARE_AREAS = 4096 // For those that are mapped before the scan.
};

static void count_line(char *line, void *count) {
    (void)line;
    ++*(size_t *)count;
}

bool areas_open(struct areas *areas) {
    size_t count = 0;
    proc_lines_read("maps", count_line, &count);
    *areas = (struct areas){.capacity = 2 * count + SPARE_AREAS};
    areas->all = memory_map(areas->capacity * sizeof *areas->all);
    return areas->all != NULL;
}

void areas_close(struct areas *areas) {
    memory_unmap(areas->all);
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

static void take_line(char *line, void *context) {
    struct areas *areas = context;
    if (areas->count < areas->capacity) {
        areas->all[areas->count++] = parse_line(line);
    }
}

bool areas_read(struct areas *areas) {
    areas->count = 0;
    return proc_lines_read("maps", take_line, areas) && areas->count > 0 &&
           areas->count < areas->capacity;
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

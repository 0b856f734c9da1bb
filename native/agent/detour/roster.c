#include "detour/roster.h"

#include "base/clock.h"
#include "base/notice.h"
#include "schema.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_LISTED = 32
};

static struct {
    char name[NAME_MAX + 1];
    bool is_patched;
} listed[MOST_LISTED];
static atomic_size_t count;
static size_t written;

void roster_add(const char *path, bool is_patched) {
    char program[PATH_MAX] = "";
    if (path[0] == '\0' && readlink("/proc/self/exe", program, sizeof program - 1) > 0) {
        path = program;
    }
    const char *name = notice_library_name(path);
    size_t index = 0;
    while (index < count && strcmp(listed[index].name, name) != 0) {
        index++;
    }
    if (index == count && index < MOST_LISTED) {
        snprintf(listed[index].name, sizeof listed[index].name, "%.*s", NAME_MAX, name);
        listed[index].is_patched = is_patched;
        count++;
    }
}

void roster_clear(void) {
    count = 0;
}

void roster_flush(struct buffer *out, bool last) {
    (void)last;
    for (; written < count; written++) {
        emit_other_allocator(out,
                             &(struct other_allocator_event){clock_ticks(), listed[written].name,
                                                             listed[written].is_patched});
    }
}

void roster_begin_chunk(struct buffer *out) {
    written = 0;
    roster_flush(out, false);
}

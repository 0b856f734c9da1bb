#include "process/lines.h"

#include "base/file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    // In struct linux_dirent64.
    ENTRY_SIZE_OFFSET = 16,
    ENTRY_NAME_OFFSET = 19,
};

static bool visit_lines_and_close(int fd, line_visitor *visit, void *context) {
    if (fd < 0) {
        return false;
    }
    char text[PATH_MAX + 256];
    size_t held = 0;
    bool overlong = false;
    ssize_t got;
    while ((got = file_read(fd, text + held, sizeof text - held)) > 0) {
        char *line = text;
        char *end = text + held + got;
        for (char *stop; (stop = memchr(line, '\n', (size_t)(end - line))) != NULL;
             line = stop + 1) {
            *stop = '\0';
            if (!overlong) {
                visit(line, context);
            }
            overlong = false;
        }
        held = (size_t)(end - line);
        if (held == sizeof text) {
            overlong = true;
            held = 0;
        }
        memmove(text, line, held);
    }
    file_close(fd);
    return got == 0;
}

bool lines_read(const char *path, line_visitor *visit, void *context) {
    return visit_lines_and_close(file_open(path), visit, context);
}

bool names_read(const char *folder, line_visitor *visit, void *context) {
    int fd = file_open(folder);
    if (fd < 0) {
        return false;
    }
    char entries[2048];
    for (long got; (got = syscall(SYS_getdents64, fd, entries, sizeof entries)) > 0;) {
        uint16_t entry_size;
        for (long at = 0; at < got; at += entry_size) {
            memcpy(&entry_size, entries + at + ENTRY_SIZE_OFFSET, sizeof entry_size);
            visit(entries + at + ENTRY_NAME_OFFSET, context);
        }
    }
    file_close(fd);
    return true;
}

int proc_open(const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/thread-self/%s", name);
    int fd = file_open(path);
    if (fd < 0) {
        snprintf(path, sizeof path, "/proc/self/%s", name);
        fd = file_open(path);
    }
    return fd;
}

bool proc_lines_read(const char *name, line_visitor *visit, void *context) {
    return visit_lines_and_close(proc_open(name), visit, context);
}

uint64_t number_in_file(const char *path) {
    char text[32];
    return file_read_text(path, text, sizeof text) > 0 ? strtoull(text, NULL, 10) : 0;
}

void parse_labelled(const char *line, const char *label, uint64_t *value) {
    size_t length = strlen(label);
    if (strncmp(line, label, length) == 0) {
        char *unit;
        *value = strtoull(line + length, &unit, 10);
        *value *= strcmp(unit, " kB") == 0 ? 1024 : 1;
    }
}

char *unescape_mount_path(char *text) {
    char *to = text;
    for (const char *from = text; *from != '\0'; to++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
            from += 4;
        } else {
            *to = *from++;
        }
    }
    *to = '\0';
    return text;
}

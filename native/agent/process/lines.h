// Reads a file under /proc or /sys line by line, in constant memory. Not for use inside a hook.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// `line` has no newline and may be changed. Lines too long to hold a path are left out.
typedef void line_visitor(char *line, void *context);

// False when the file cannot be read to its end.
bool lines_read(const char *path, line_visitor *visit, void *context);
// The same for the names in a folder. False when it cannot be opened.
bool names_read(const char *folder, line_visitor *visit, void *context);

// Opens this process's /proc/self/`name`, which also works once the main thread has ended.
int proc_open(const char *name);
bool proc_lines_read(const char *name, line_visitor *visit, void *context);

// The number that a file starts with, or 0.
uint64_t number_in_file(const char *path);
// If `line` starts with `label`, stores the number after it; in bytes, where it ends in "kB".
void parse_labelled(const char *line, const char *label, uint64_t *value);
// In place. mountinfo writes blanks and backslashes as three octal digits.
char *unescape_mount_path(char *text);

// async-profiler's options, which people paste. Not for use inside a hook.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct failure;
struct option;

// Those that mean the same here, or NULL. The name need not end with a NUL.
const struct option *borrowed_option(const char *name, size_t length);
// False, with the reason, if that is one of its others.
bool borrowed_allows_name(const char *name, size_t length, struct failure *failure);
// False, with the reason, for a name by which it would choose another format than JFR.
bool borrowed_allows_file(const char *file, struct failure *failure);

// Lets the inventory see what glibc's loader allocates: thread-local storage, and its records of
// libraries. Since glibc 2.32 it calls malloc through pointers of its own, which have no
// relocation. Not for use inside a hook.
#pragma once

#include "base/part.h"

extern const struct part loader_heap_part;

// Writes jumps over the entries of functions, and takes them away. Not for use inside a hook.
// Nothing is remembered: the code itself says whether it is patched.
#pragma once

#include "base/span.h"
#include "detour/prologue.h"

#include <stdbool.h>

// The functions of one segment of a library, which must stay loaded during each call.
struct entries {
    struct span segment;
    int protection; // The segment's.
    struct stub *stubs;
    size_t count;
};

enum entries_change {
    ENTRIES_INSTALL,
    ENTRIES_INSTALL_UNUSED, // In code that has not run yet, so no thread needs to stop.
    ENTRIES_REMOVE,
};

// Whether some entry is no longer what it was when its stub was made, by our jump or another's.
bool entries_have_changed(const struct entries *entries);
bool entries_are_patched(const struct entries *entries);

// While no other thread runs. Installs all or none. Removes only the jumps that are still ours.
// Gives 0, an error of freeze_and_run, EACCES when code may not be written, or EBUSY.
int entries_write(const struct entries *entries, enum entries_change change);

// For how long that has stopped the other threads at most, since the last reset. In nanoseconds.
int64_t entries_longest_pause(void);
void entries_reset_pause(void);

// Frees a name for a new recording without losing what has it now. Not for use inside a hook.
#pragma once

#include "base/failure.h"

// out.jfr becomes out.old-1.jfr, or the next number that is free. With `follows_exec`, an
// unfinished recording that is younger than this process is its own, and is removed. Sets errno.
bool earlier_file_set_aside(const char *path, bool follows_exec, struct failure *failure);
// Whether a recording that is still running has the name.
bool earlier_file_is_in_use(const char *path);

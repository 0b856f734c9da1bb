// An allocator that is linked into the program is called directly, with no GOT slot to patch.
// Under the option `static` its functions' entries are patched instead. Not for use inside a hook.
#pragma once

#include "base/failure.h"
#include "options/options.h"

// Before sampling starts. Without the option, it only raises a notice about such an allocator.
bool detour_start(const struct options *options, struct failure *failure);
// Entries that cannot be restored stay patched, which is harmless.
void detour_stop(void);
bool detour_is_installed(void);

// An allocator that is linked into the program is called directly, with no GOT slot to patch.
// Under the option `static` its functions' entries are patched instead. Not for use inside a hook.
#pragma once

#include "base/part.h"

extern const struct part detour_part;

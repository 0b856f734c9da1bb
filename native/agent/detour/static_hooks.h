// The functions of an allocator that is linked into the program, and a hook for each.
// The hooks run inside the program's calls, and stay valid for ever.
#pragma once

#include "functions/functions.h"

// Of those in functions/functions.h, the ones that allocate or free by themselves.
bool static_hook_exists(enum function function);

extern INTERNAL void (*const static_hooks[FUNCTION_COUNT])(void);
// What each hook forwards to: its function's first instructions, in their new place.
extern INTERNAL uintptr_t static_originals[FUNCTION_COUNT];

// Where the hook of each function is.
#pragma once

#include "functions/functions.h"

extern INTERNAL const uintptr_t hook_addresses[FUNCTION_COUNT];

#include "hooks/addresses.h"

// Their types differ, and only their addresses are needed.
#define DECLARE_HOOK(id, ...) extern INTERNAL const char hook_##id##_code[] __asm__("hook_" #id);
HOOKED_FUNCTIONS(DECLARE_HOOK)

#define AS_ADDRESS(id, ...) (uintptr_t)hook_##id##_code,
const uintptr_t hook_addresses[FUNCTION_COUNT] = {HOOKED_FUNCTIONS(AS_ADDRESS)};

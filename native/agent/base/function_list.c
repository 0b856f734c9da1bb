#include "base/function_list.h"

#define AS_ENTRY(id, symbol, name, role, origin) {symbol, name, ROLE_##role, FROM_##origin},
const struct hooked_function hooked_functions[FUNCTION_COUNT] = {HOOKED_FUNCTIONS(AS_ENTRY)};

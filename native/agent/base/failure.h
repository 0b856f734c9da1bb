// Why something was refused, as one line for the user. Not for use inside a hook.
#pragma once

#include "base/compiler.h"

#include <stdbool.h>

struct failure {
    char message[1024];
};

// Always false, so that a caller can `return fail(...)`.
bool fail(struct failure *failure, const char *format, ...) PRINTF_LIKE(2, 3);

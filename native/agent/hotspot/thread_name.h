// The name and id of the calling thread's java.lang.Thread. Inside a hook, once vm_is_ready.
// It takes about a dozen system calls.
#pragma once

#include "constants/constants.h"

#include <stdbool.h>
#include <stdint.h>

struct java_identity {
    constant_ref name;
    int64_t id;
};

enum identity_result {
    IDENTITY_READ,
    IDENTITY_NOT_YET,    // The thread is being set up, or a collection is in the way.
    IDENTITY_UNREADABLE, // The thread is ending, or ZGC has moved its name. The id may be known.
};

enum identity_result java_identity_read(struct java_identity *identity, uintptr_t thread,
                                        const char *os_name);

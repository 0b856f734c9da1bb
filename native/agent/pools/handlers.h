// A buffer that Netty allocated for itself, as in its read loop, has no frame of the user's. For
// a few handovers its thread looks into each message, and the handler that receives the buffer
// becomes the top of its stack.
#pragma once

#include "jvmti/functions.h"
#include "pools/lanes.h"
#include "resources/resource.h"

void handlers_follow(struct lane *lane, uint64_t key);
void handlers_forget(struct lane *lane, uint64_t key);
void handlers_forget_all(void);

struct handover {
    java_table jvmti, jni;
    const struct resource *kind;
    java_ref message, context;
};

// For a thread that is in a native method.
void handlers_receive(struct lane *lane, const struct handover *handover);

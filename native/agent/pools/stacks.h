// Makes the stack of a buffer from that of the helper's native method. While a workspace is held.
#pragma once

#include "constants/constants.h"

// Without the frames above the probed method.
constant_ref pool_stack_trimmed(constant_ref stack);
// Whether only Netty and the JDK lie between the top and a pipeline or an event loop.
bool pool_stack_is_nettys(constant_ref stack);
// With the frame `HANDLER.<received>` on top. The name is an internal one.
constant_ref pool_stack_received_by(constant_ref stack, const char *handler, size_t length);

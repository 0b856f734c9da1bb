// The frames of a virtual thread that are still on the Java heap. When such a thread resumes, the
// JVM copies only its innermost frames back to the stack, and leaves the rest frozen in a list of
// chunks. Inside a hook, for the calling thread, once vm_is_ready.
#pragma once

#include "hotspot/hotspot.h"

#include <stdbool.h>
#include <stdint.h>

// False when they could not all be read, as during a collection. Those that were added are right.
bool frozen_add(uintptr_t thread, struct frozen_window *window, struct frames *frames);

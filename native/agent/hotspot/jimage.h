// libjimage, through which the JVM maps the JDK's `modules` file. Any thread, inside a hook.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// `caller` is a return address on this thread's stack.
bool jimage_contains(uintptr_t caller);

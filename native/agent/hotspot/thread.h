// The JVM's own record of the calling thread. Inside a hook, once vm_is_ready.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// 0 for a thread that the JVM does not know, or not yet, or no longer.
uintptr_t vm_thread_current(void);
// Whether it is a JavaThread, which may run Java code, and not one of a collector's. This costs a
// system call, and the answer holds for as long as vm_thread_current gives the same.
bool vm_thread_is_java(uintptr_t thread);
// For a thread that vm_thread_is_java does not know, whose native frames end at `pc`.
void vm_thread_check_outside_java(uintptr_t pc);
// Whether a JavaThread has called out of Java code.
bool vm_thread_has_anchor(uintptr_t thread);

// Access to memory that may not be there, without a signal handler: the kernel takes the fault.
// Any thread, also inside a hook. Each call costs a few system calls, and may change errno.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Copies all `size` bytes, or returns false.
bool probe_read(void *out, uintptr_t address, size_t size);
// Both answer for the moment of the call only.
bool probe_readable(uintptr_t address, size_t size);
bool probe_writable(uintptr_t address);

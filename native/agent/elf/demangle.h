// Demangles with the __cxa_demangle that the process already has: the agent brings no C++ runtime.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Takes the loader's lock, which the writer must never wait for.
void demangle_discover(void);
// Writer thread only: it calls malloc, and may take 256 KiB of stack. Gives the qualified name,
// without return type and parameters. False when the name stays as it is.
bool demangle(const char *mangled, char *out, size_t size);

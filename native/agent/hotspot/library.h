// Finds libjvm and its exported symbols without opening it: dlopen would run the constructors of a
// library that is still being loaded. Takes the loader's lock, so not for a hook.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct jvm_library {
    const char *path;
    uintptr_t base;
    uintptr_t start, end; // The span of its segments.
    uintptr_t dynamic;
};

bool jvm_library_find(struct jvm_library *library);
// 0 when the library does not export `name`.
uintptr_t jvm_library_symbol(const struct jvm_library *library, const char *name);
// Keeps it loaded for ever. Only for a library whose constructors have run.
void jvm_library_pin(const struct jvm_library *library);

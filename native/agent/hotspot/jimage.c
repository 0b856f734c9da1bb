// Tells whether libjimage is the caller.
#include "hotspot/hotspot.h"

#include "elf/loaded.h"

#include <string.h>

bool jimage_contains(uintptr_t caller) {
    struct loaded_library library;
    const char *name = loaded_find(caller, &library) ? strrchr(library.path, '/') : NULL;
    return name != NULL && strcmp(name, "/libjimage.so") == 0;
}

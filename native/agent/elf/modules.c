// The life cycle of everything that this folder remembers about libraries.
#include "elf/modules.h"

#include "elf/naming.h"
#include "elf/step_cache.h"

void modules_refresh(void) {
    loaded_refresh();
    demangle_discover();
}

constant_ref modules_library_at(uintptr_t address) {
    struct loaded_library library;
    return loaded_find(address, &library) ? naming_library(&library) : NO_CONSTANT;
}

void modules_forget_constants(void) {
    step_cache_release();
    naming_forget_constants();
}

void modules_release(void) {
    step_cache_release();
    naming_release();
    loaded_release();
}

const struct part modules_part = {.forget_constants = modules_forget_constants,
                                  .stop = modules_release};

// Finds a __cxa_demangle in the process, and calls it.
#include "elf/demangle.h"

#include "elf/short_name.h"
#include "elf/symbol_table.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

// Older versions of __cxa_demangle take stack in proportion to the name, without a limit.
enum {
    LONGEST_MANGLED_NAME = 1024
};

typedef char *demangler(const char *mangled, char *buffer, size_t *size, int *status);

static _Atomic uintptr_t exported_demangler;
static _Atomic uintptr_t address_in_jvm;

// What dlsym finds this way is fully relocated, and the loader keeps it for as long as the agent.
static void look_up(_Atomic uintptr_t *found, enum known_library home, const char *name) {
    if (*found == 0 && loaded_has_seen(home)) {
        void *address = dlsym(RTLD_DEFAULT, name);
        if (address) {
            *found = (uintptr_t)address;
        } else {
            dlerror(); // The program must not find our error.
        }
    }
}

void demangle_discover(void) {
    look_up(&exported_demangler, LIBRARY_CXX_RUNTIME, "__cxa_demangle");
    look_up(&address_in_jvm, LIBRARY_JVM, "JNI_GetCreatedJavaVMs");
}

// Many builds of libjvm link the C++ runtime statically, and hide it.
static uintptr_t hidden_demangler(void) {
    static struct wanted_function hidden = {.name = "__cxa_demangle"};
    static bool searched;
    struct loaded_library jvm;
    if (!searched && address_in_jvm && loaded_find(address_in_jvm, &jvm)) {
        symbol_table_search(&jvm, &hidden, 1);
        searched = true;
    }
    return hidden.address;
}

bool demangle(const char *mangled, char *out, size_t size) {
    uintptr_t function = exported_demangler ? exported_demangler : hidden_demangler();
    if (function == 0 || size == 0 || strlen(mangled) > LONGEST_MANGLED_NAME) {
        return false;
    }
    int status = 0;
    char *full = ((demangler *)function)(mangled, NULL, NULL, &status);
    if (!full) {
        return false;
    }
    const char *name = shorten_name(full);
    size_t length = strnlen(name, size - 1);
    memcpy(out, name, length);
    out[length] = '\0';
    free(full);
    return length > 0;
}

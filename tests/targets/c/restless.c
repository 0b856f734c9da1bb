// Restless.java's library: allocates, and opens and closes a library behind the JVM's back.
#include <dlfcn.h>
#include <stdlib.h>

static void *held;

__attribute__((constructor)) static void opened(void) {
    held = malloc(3001);
}

__attribute__((destructor)) static void closed(void) {
    free(held);
}

void Java_Restless_00024Plugin_work(void *environment, void *owner) {
    (void)environment, (void)owner;
    void *library = dlopen("libresolv.so.2", RTLD_NOW);
    for (size_t size = 16; size < 100000; size *= 2) {
        free(realloc(malloc(size), 3 * size));
    }
    if (library) {
        dlclose(library);
    }
}

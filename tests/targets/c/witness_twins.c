// Loads each library in turn, at the same address, and calls it often enough to be remembered.
// Built with -DTWIN=name, it is such a library.
#include <alloca.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef TWIN

// Its frame has no fixed size, so its caller is found through the frame pointer.
static __attribute__((noinline)) void TWIN(int size) {
    void **block = alloca(sizeof *block + size % 2 * 64);
    if (posix_memalign(block, 16, size) == 0) {
        free(*block);
    }
}

void twin_allocate(int size) {
    TWIN(size);
}

#else

int main(int count, char **paths) {
    for (int i = 1; i < count; i++) {
        void *library = dlopen(paths[i], RTLD_NOW);
        void (*allocate)(int) = (void (*)(int))dlsym(library, "twin_allocate");
        printf("%p\n", (void *)allocate);
        for (int call = 0; call < 10; call++) {
            allocate(70000 + 100 * i + 2 * call + call / 5);
        }
        dlclose(library);
    }
}

#endif

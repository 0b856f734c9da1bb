// Churners.java's library. It allocates through the GOT, and through pointers copied at its load.
#include <dlfcn.h>
#include <jni.h>
#include <stdlib.h>
#include <string.h>

enum {
    RING = 64
};

static void *(*volatile allocate)(size_t);
static void (*volatile release)(void *);
void *volatile kept;

__attribute__((constructor)) static void copy_pointers(void) {
    allocate = dlsym(RTLD_DEFAULT, "malloc");
    release = dlsym(RTLD_DEFAULT, "free");
}

// Aborts if two blocks overlap, or a call lost its argument.
JNIEXPORT void JNICALL Java_Churners_churn(JNIEnv *env, jclass owner) {
    (void)env, (void)owner;
    unsigned char *blocks[RING];
    for (size_t i = 0; i < RING; i++) {
        size_t size = 16 + 8 * i;
        blocks[i] = i % 3 == 0 ? allocate(size) : (i % 3 == 1 ? calloc(1, size) : malloc(8));
        blocks[i] = memset(i % 3 == 2 ? realloc(blocks[i], size) : blocks[i], (int)i, size);
    }
    for (size_t i = 0; i < RING; i++) {
        if (blocks[i][0] != i || blocks[i][15 + 8 * i] != i) {
            abort();
        }
        i % 2 ? release(blocks[i]) : free(blocks[i]);
    }
}

// Four blocks, of which two stay. Each is freed in the other way than it was taken.
JNIEXPORT void JNICALL Java_Churners_mark(JNIEnv *env, jclass owner, jint size) {
    (void)env, (void)owner;
    void *volatile first = malloc((size_t)size);
    release(first);
    free(allocate((size_t)size));
    kept = malloc((size_t)size);
    kept = allocate((size_t)size);
}

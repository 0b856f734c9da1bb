// The native ways in which Grow.java grows. Each touches all that it takes.
#include <alloca.h>
#include <jni.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

JNIEXPORT void JNICALL Java_Grow_leakBlock(JNIEnv *env, jclass type, jint size, jint touched) {
    memset(malloc(size), 1, touched);
}

JNIEXPORT void JNICALL Java_Grow_leakMapping(JNIEnv *env, jclass type, jint size) {
    memset(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, size);
}

// Leaves holes between tiny blocks. A later call with a larger size cannot use them.
JNIEXPORT void JNICALL Java_Grow_makeHoles(JNIEnv *env, jclass type, jint count, jint size) {
    void *blocks[count];
    for (int i = 0; i < count; i++) {
        blocks[i] = memset(malloc(size), 1, size);
    }
    for (int i = 0; i < count; i++) {
        blocks[i] = realloc(blocks[i], 16);
    }
}

JNIEXPORT void JNICALL Java_Grow_trim(JNIEnv *env, jclass type) {
    malloc_trim(0);
}

JNIEXPORT void JNICALL Java_Grow_touchStack(JNIEnv *env, jclass type, jint size) {
    memset(alloca(size), 1, size);
}

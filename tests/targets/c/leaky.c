// The native half of Leaky.java.
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    SLOTS = 16,
    SMALLEST = 16,
    LARGEST = 4096
};

static void *volatile kept;
static void *_Atomic slots[SLOTS];

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved) {
    kept = malloc(7001);
    return JNI_VERSION_1_6;
}

JNIEXPORT void JNICALL Java_Leaky_lose(JNIEnv *env, jclass type, jint size) {
    kept = malloc(size);
}

JNIEXPORT void JNICALL Java_Leaky_churn(JNIEnv *env, jclass type, jint count) {
    for (unsigned i = 0; i < (unsigned)count; i++) {
        free(malloc(SMALLEST + i * 2654435761U % (LARGEST - SMALLEST)));
    }
}

// Frees whichever block another thread left in the slot. A size of 0 leaves none.
JNIEXPORT void JNICALL Java_Leaky_trade(JNIEnv *env, jclass type, jint slot, jint size) {
    free(atomic_exchange(&slots[slot % SLOTS], size > 0 ? malloc(size) : NULL));
}

static void *lose_on_native_thread(void *size) {
    kept = malloc((size_t)size);
    return NULL;
}

JNIEXPORT void JNICALL Java_Leaky_loseElsewhere(JNIEnv *env, jclass type, jint size) {
    pthread_t thread;
    pthread_create(&thread, NULL, lose_on_native_thread, (void *)(size_t)size);
    pthread_join(thread, NULL);
}

// Only this library's RUNPATH, and its $ORIGIN, lead to the sibling.
JNIEXPORT jboolean JNICALL Java_Leaky_openSibling(JNIEnv *env, jclass type) {
    return dlopen("libplugin.so", RTLD_LAZY) && dlopen("$ORIGIN/libother.so", RTLD_LAZY);
}

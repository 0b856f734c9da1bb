// The native half of leaks/Natives.java.
#include <jni.h>
#include <stdlib.h>
#include <string.h>

JNIEXPORT jlong JNICALL Java_Natives_malloc(JNIEnv *env, jclass class, jlong size) {
    return (jlong)malloc((size_t)size);
}

JNIEXPORT jlong JNICALL Java_Natives_realloc(JNIEnv *env, jclass class, jlong address, jlong size) {
    return (jlong)realloc((void *)address, (size_t)size);
}

JNIEXPORT void JNICALL Java_Natives_free(JNIEnv *env, jclass class, jlong address) {
    free((void *)address);
}

JNIEXPORT jlong JNICALL Java_Natives_openHandle(JNIEnv *env, jclass class) {
    return (jlong)calloc(1, 48);
}

JNIEXPORT jint JNICALL Java_Natives_lengthWithoutRelease(JNIEnv *env, jclass class, jstring text) {
    return (jint)strlen((*env)->GetStringUTFChars(env, text, NULL));
}

JNIEXPORT void JNICALL Java_Natives_keepGlobally(JNIEnv *env, jclass owner, jobject object) {
    (void)owner;
    (*env)->NewGlobalRef(env, object);
}

// Leaves the stack as a huge page does, on any kernel: resident, with nothing in it.
JNIEXPORT void JNICALL Java_Natives_fillStackWithZeros(JNIEnv *env, jclass owner) {
    (void)env;
    (void)owner;
    char unused[2 << 20];
    explicit_bzero(unused, sizeof(unused));
}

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

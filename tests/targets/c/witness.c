// The native half of Witness.java: allocates under known frames, and calls back into Java.
#include <jni.h>
#include <jvmti.h>
#include <pthread.h>
#include <stdlib.h>

#define KEPT __attribute__((noinline))

static JavaVM *vm;

// The JVM never calls posix_memalign, so the top frame tells these blocks from its own.
KEPT void witness_inner(int size) {
    void *block = NULL;
    if (posix_memalign(&block, 16, size) == 0) {
        free(block);
    }
}

KEPT void witness_allocate(int size) {
    witness_inner(size);
}

KEPT void witness_even(int size) {
    witness_inner(size);
}

KEPT void witness_odd(int size) {
    witness_inner(size);
}

KEPT void witness_call(void (*function)(void)) {
    function();
}

// Calls witness_inner, with neither unwind rules nor a frame pointer to get past it.
void witness_opaque(int size);
#if defined(__x86_64__)
__asm__(".text\n.type witness_opaque, @function\nwitness_opaque:\n"
        "push %rbp\n xor %ebp, %ebp\n call witness_inner@PLT\n pop %rbp\n ret\n"
        ".size witness_opaque, . - witness_opaque");
#else
__asm__(".text\n.type witness_opaque, %function\nwitness_opaque:\n"
        "stp x29, x30, [sp, -16]!\n mov x29, 0\n bl witness_inner\n ldp x29, x30, [sp], 16\n ret\n"
        ".size witness_opaque, . - witness_opaque");
#endif

JNIEXPORT jint JNI_OnLoad(JavaVM *loading, void *unused) {
    (void)unused;
    vm = loading;
    return JNI_VERSION_1_8;
}

JNIEXPORT jint Java_Witness_allocate(JNIEnv *env, jclass type, jint size) {
    (void)env, (void)type;
    witness_allocate(size);
    return size;
}

JNIEXPORT jint Java_Witness_allocateByParity(JNIEnv *env, jclass type, jint size) {
    (void)env, (void)type;
    void (*volatile allocate)(int) = size % 2 ? witness_odd : witness_even;
    allocate(size);
    return size;
}

JNIEXPORT void Java_Witness_allocateOpaquely(JNIEnv *env, jclass type, jint size) {
    (void)env, (void)type;
    witness_opaque(size);
}

JNIEXPORT void Java_Witness_callBack(JNIEnv *env, jclass type, jobject task) {
    (void)type;
    jmethodID run = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, task), "run", "()V");
    (*env)->CallVoidMethod(env, task, run);
}

JNIEXPORT jint Java_Witness_redefine(JNIEnv *env, jclass type, jclass target, jbyteArray code) {
    (void)type;
    static jvmtiEnv *tools;
    if (!tools) {
        (*vm)->GetEnv(vm, (void **)&tools, JVMTI_VERSION_1_2);
        (*tools)->AddCapabilities(tools, &(jvmtiCapabilities){.can_redefine_classes = 1});
    }
    jbyte *bytes = (*env)->GetByteArrayElements(env, code, NULL);
    jvmtiClassDefinition definition = {target, (*env)->GetArrayLength(env, code), (void *)bytes};
    jvmtiError error = (*tools)->RedefineClasses(tools, 1, &definition);
    (*env)->ReleaseByteArrayElements(env, code, bytes, JNI_ABORT);
    return (jint)error;
}

struct visit {
    jobject task;
    int size;
};

// Allocates before it joins the JVM, as part of it, and after it has left.
static void *visitor_main(void *argument) {
    struct visit *visit = argument;
    pthread_setname_np(pthread_self(), "visitor");
    witness_allocate(visit->size);
    JNIEnv *env = NULL;
    JavaVMAttachArgs as = {JNI_VERSION_1_8, "attached visitor", NULL};
    (*vm)->AttachCurrentThread(vm, (void **)&env, &as);
    witness_allocate(visit->size + 1);
    Java_Witness_callBack(env, NULL, visit->task);
    (*vm)->DetachCurrentThread(vm);
    witness_allocate(visit->size + 2);
    return NULL;
}

JNIEXPORT void Java_Witness_visit(JNIEnv *env, jclass type, jobject task, jint size) {
    (void)type;
    struct visit visit = {(*env)->NewGlobalRef(env, task), size};
    pthread_t thread;
    pthread_create(&thread, NULL, visitor_main, &visit);
    pthread_join(thread, NULL);
}

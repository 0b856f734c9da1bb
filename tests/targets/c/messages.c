// A native thread that attaches to the JVM for good, and passes messages to Callbacks.java.
#include <jni.h>
#include <pthread.h>
#include <semaphore.h>

static JavaVM *vm;
static jclass callbacks;
static jboolean deletes_references;
static sem_t messages_due;

__attribute__((noinline)) static void pass_message(JNIEnv *env, jmethodID make, jmethodID handle) {
    jobject message = (*env)->CallStaticObjectMethod(env, callbacks, make);
    (*env)->CallStaticVoidMethod(env, callbacks, handle, message);
    if (deletes_references) {
        (*env)->DeleteLocalRef(env, message);
    }
}

static void *receive(void *unused) {
    JNIEnv *env;
    (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, NULL);
    jmethodID make = (*env)->GetStaticMethodID(env, callbacks, "make", "()Ljava/lang/Object;");
    jmethodID handle = (*env)->GetStaticMethodID(env, callbacks, "handle", "(Ljava/lang/Object;)V");
    while (sem_wait(&messages_due) == 0) {
        pass_message(env, make, handle);
    }
    return unused;
}

JNIEXPORT void JNICALL Java_Callbacks_listen(JNIEnv *env, jclass type, jboolean deletes) {
    pthread_t thread;
    (*env)->GetJavaVM(env, &vm);
    callbacks = (*env)->NewGlobalRef(env, type);
    deletes_references = deletes;
    sem_init(&messages_due, 0, 0);
    pthread_create(&thread, NULL, receive, NULL);
}

JNIEXPORT void JNICALL Java_Callbacks_send(JNIEnv *env, jclass type, jint count) {
    (void)env;
    (void)type;
    while (count-- > 0) {
        sem_post(&messages_due);
    }
}

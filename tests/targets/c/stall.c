// A JVMTI agent that holds a JVM at one point of its life, until a line arrives on standard input.
// The points: "load", before the JVM has started; "init", just before main; "exit", in the
// C library's exit.
#include <jvmti.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void stall(void) {
    char byte = 0;
    puts("stalled");
    fflush(stdout);
    while (byte != '\n' && read(STDIN_FILENO, &byte, 1) != 0) {
    }
}

static void on_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread) {
    stall();
}

jint Agent_OnLoad(JavaVM *vm, char *point, void *reserved) {
    if (strcmp(point, "load") == 0) {
        stall();
        return 0;
    }
    if (strcmp(point, "exit") == 0) {
        return atexit(stall);
    }
    jvmtiEnv *jvmti;
    jvmtiEventCallbacks callbacks = {.VMInit = on_init};
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
           (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
}

// The native half of MallocLoop.java.
#include "ring.h"

#include <jni.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

JNIEXPORT jlong JNICALL Java_MallocLoop_createRing(JNIEnv *env, jclass class, jint smallest,
                                                   jint largest) {
    return (jlong)ring_create(smallest, largest);
}

JNIEXPORT jlong JNICALL Java_MallocLoop_turn(JNIEnv *env, jclass class, jlong ring, jint pairs) {
    ring_turn((struct ring *)ring, pairs);
    return pairs;
}

// A shared host's cores differ in speed, so the nth thread of every JVM gets the same one.
JNIEXPORT void JNICALL Java_MallocLoop_keepToCore(JNIEnv *env, jclass class, jint index) {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    int skipped = index % CPU_COUNT(&cores);
    for (int core = CPU_SETSIZE - 1; core >= 0; core--) {
        if (CPU_ISSET(core, &cores) && skipped-- != 0) {
            CPU_CLR(core, &cores);
        }
    }
    sched_setaffinity(0, sizeof cores, &cores);
}

JNIEXPORT jboolean JNICALL Java_MallocLoop_hold(JNIEnv *env, jclass class, jint size) {
    // With huge pages, the allocator's header alone would make each whole block resident.
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    return malloc(size) != NULL;
}

JNIEXPORT void JNICALL Java_MallocLoop_callGettid(JNIEnv *env, jclass class, jint times) {
    for (int i = 0; i < times; i++) {
        syscall(SYS_gettid);
    }
}

JNIEXPORT jlong JNICALL Java_MallocLoop_processCpuNanos(JNIEnv *env, jclass class) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

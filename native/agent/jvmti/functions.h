// The few functions of JNI and JVMTI that the agent calls, by their place in the tables that those
// specifications fix. So the agent builds without a JDK. A test holds them against one.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct java_object *java_ref;
typedef struct java_member *java_member;
// A JavaVM, a JNIEnv or a jvmtiEnv.
typedef void (*const *const *java_table)(void);

struct java_attaching {
    int32_t version;
    const char *name;
    java_ref group;
};

enum {
    JAVA_JNI_1_6 = 0x10006,
    JAVA_JVMTI_1_1 = 0x30010100,
    JAVA_CAN_TAG_OBJECTS = 0,
    JAVA_CAN_RETRANSFORM_CLASSES = 37,
    JAVA_EVENT_VM_INIT = 50,
    JAVA_EVENT_CLASS_FILE_LOAD_HOOK = 54,
    JAVA_STATIC = 8,
};

// The table, the name, the place, the result, and the parameters after the table itself.
#define JAVA_FUNCTIONS(X)                                                                          \
    X(vm, GetEnv, 6, int32_t, java_table *, int32_t)                                               \
    X(vm, AttachCurrentThreadAsDaemon, 7, int32_t, java_table *, struct java_attaching *)          \
    X(jni, DefineClass, 5, java_ref, const char *, java_ref, const unsigned char *, int32_t)       \
    X(jni, GetSuperclass, 10, java_ref, java_ref)                                                  \
    X(jni, PushLocalFrame, 19, int32_t, int32_t)                                                   \
    X(jni, PopLocalFrame, 20, java_ref, java_ref)                                                  \
    X(jni, DeleteLocalRef, 23, void, java_ref)                                                     \
    X(jni, GetObjectClass, 31, java_ref, java_ref)                                                 \
    X(jni, GetMethodID, 33, java_member, java_ref, const char *, const char *)                     \
    X(jni, CallBooleanMethodA, 39, uint8_t, java_ref, java_member, const void *)                   \
    X(jni, GetObjectField, 95, java_ref, java_ref, java_member)                                    \
    X(jni, GetIntField, 100, int32_t, java_ref, java_member)                                       \
    X(jni, GetLongField, 101, int64_t, java_ref, java_member)                                      \
    X(jni, GetStaticMethodID, 113, java_member, java_ref, const char *, const char *)              \
    X(jni, CallStaticBooleanMethodA, 119, uint8_t, java_ref, java_member, const void *)            \
    X(jni, GetArrayLength, 171, int32_t, java_ref)                                                 \
    X(jni, GetObjectArrayElement, 173, java_ref, java_ref, int32_t)                                \
    X(jni, GetByteArrayRegion, 200, void, java_ref, int32_t, int32_t, char *)                      \
    X(jni, SetByteArrayRegion, 208, void, java_ref, int32_t, int32_t, const char *)                \
    X(jvmti, Allocate, 45, int32_t, int64_t, unsigned char **)                                     \
    X(jvmti, Deallocate, 46, int32_t, void *)                                                      \
    X(jvmti, GetClassSignature, 47, int32_t, java_ref, char **, char **)                           \
    X(jvmti, GetClassFields, 52, int32_t, java_ref, int32_t *, java_member **)                     \
    X(jvmti, GetObjectHashCode, 57, int32_t, java_ref, int32_t *)                                  \
    X(jvmti, GetFieldName, 59, int32_t, java_ref, java_member, char **, char **, char **)          \
    X(jvmti, GetFieldModifiers, 61, int32_t, java_ref, java_member, int32_t *)                     \
    X(jvmti, GetLoadedClasses, 77, int32_t, int32_t *, java_ref **)                                \
    X(jvmti, GetVersionNumber, 87, int32_t, int32_t *)                                             \
    X(jvmti, GetTag, 105, int32_t, java_ref, int64_t *)                                            \
    X(jvmti, SetTag, 106, int32_t, java_ref, int64_t)                                              \
    X(jvmti, SetEventCallbacks, 121, int32_t, const void *, int32_t)                               \
    X(jvmti, AddCapabilities, 141, int32_t, const uint64_t *)                                      \
    X(jvmti, RetransformClasses, 151, int32_t, int32_t, const java_ref *)                          \
    X(jvmti, SetEventNotificationMode, 1, int32_t, int32_t, int32_t, java_ref, ...)

// These take only the table.
#define JAVA_BARE_FUNCTIONS(X)                                                                     \
    X(vm, DetachCurrentThread, 5, int32_t)                                                         \
    X(jni, ExceptionClear, 17, void)                                                               \
    X(jni, ExceptionCheck, 228, uint8_t)

#define JAVA_PLACE(table, name, place, ...) JAVA_PLACE_##name = (place),
#define JAVA_TYPE(table, name, place, result, ...)                                                 \
    typedef result java_##name(java_table, __VA_ARGS__);
#define JAVA_BARE_TYPE(table, name, place, result) typedef result java_##name(java_table);

enum {
    JAVA_FUNCTIONS(JAVA_PLACE) JAVA_BARE_FUNCTIONS(JAVA_PLACE)
};
JAVA_FUNCTIONS(JAVA_TYPE)
JAVA_BARE_FUNCTIONS(JAVA_BARE_TYPE)

#define JAVA(table, name, ...) ((java_##name *)(*(table))[JAVA_PLACE_##name])((table), __VA_ARGS__)
#define JAVA_BARE(table, name) ((java_##name *)(*(table))[JAVA_PLACE_##name])(table)

// Whether the last call threw. The exception goes no further.
static inline bool java_threw(java_table jni) {
    bool threw = JAVA_BARE(jni, ExceptionCheck);
    if (threw) {
        JAVA_BARE(jni, ExceptionClear);
    }
    return threw;
}

#include "pools/rewriting.h"

#include "base/notice.h"
#include "pools/helper.h"
#include "pools/probes.h"

#include <stdatomic.h>
#include <string.h>

// One for the life of the JVM, which never frees all that an environment takes.
static java_table jvmti;
static java_table starting_vm;
static atomic_bool is_wanted, has_begun;

static void tell_of_unknown(const char *name, size_t length) {
    char dotted[256] = {0};
    for (size_t i = 0; i < length && i < sizeof dotted - 1; i++) {
        dotted[i] = (char)(name[i] == '/' ? '.' : name[i]);
    }
    notice_raise("pool-not-understood",
                 "This version of %s is not understood, so it was left alone and its buffers are "
                 "not followed.",
                 dotted);
}

static void rewrite(java_table env, java_table jni, java_ref redefined, java_ref loader,
                    const char *name, java_ref domain, int32_t size, const unsigned char *bytes,
                    int32_t *new_size, unsigned char **new_bytes) {
    (void)jni, (void)redefined, (void)loader, (void)domain;
    if (name == NULL || !is_wanted) {
        return;
    }
    const struct known_pool *pool = known_pool_of(name, strlen(name));
    if (pool == NULL && !known_is_pipeline(name, strlen(name))) {
        return;
    }
    struct buffer out = {0};
    bool is_probed = pool != NULL ? probe_pool(&out, pool, bytes, (size_t)size)
                                  : probe_pipeline(&out, bytes, (size_t)size);
    if (is_probed && JAVA(env, Allocate, (int64_t)out.size, new_bytes) == 0) {
        memcpy(*new_bytes, out.bytes, out.size);
        *new_size = (int32_t)out.size;
    } else {
        tell_of_unknown(name, strlen(name));
    }
    buffer_free(&out);
}

// One at a time, so that a class which the JVM refuses does not keep the others back.
static void retransform_if_known(java_ref type) {
    char *signature = NULL;
    if (JAVA(jvmti, GetClassSignature, type, &signature, NULL) != 0) {
        return;
    }
    const char *name = signature + 1;
    size_t length = signature[0] == 'L' ? strlen(name) - 1 : 0;
    bool is_known = known_pool_of(name, length) != NULL || known_is_pipeline(name, length);
    if (is_known && JAVA(jvmti, RetransformClasses, 1, &type) != 0 && is_wanted) {
        tell_of_unknown(name, length);
    }
    JAVA(jvmti, Deallocate, signature);
}

static void retransform_loaded(java_table jni) {
    int32_t count = 0;
    java_ref *types = NULL;
    if (JAVA(jni, PushLocalFrame, 1) != 0) {
        java_threw(jni);
        return;
    }
    JAVA(jvmti, GetLoadedClasses, &count, &types);
    for (int32_t i = 0; i < count; i++) {
        retransform_if_known(types[i]);
    }
    JAVA(jvmti, Deallocate, (void *)types);
    JAVA(jni, PopLocalFrame, NULL);
}

static void begin_after_start_up(java_table env, java_table jni, java_ref thread) {
    (void)env, (void)thread;
    if (is_wanted) {
        rewriting_begin(starting_vm, jni);
    }
}

static bool switch_event(int32_t event, bool is_on) {
    return JAVA(jvmti, SetEventNotificationMode, is_on, event, NULL) == 0;
}

static bool open_environment(java_table vm) {
    static const uint64_t capabilities[2] = {UINT64_C(1) << JAVA_CAN_TAG_OBJECTS |
                                             UINT64_C(1) << JAVA_CAN_RETRANSFORM_CLASSES};
    static void (*const callbacks[])(void) = {
        [0] = (void (*)(void))begin_after_start_up,
        [JAVA_EVENT_CLASS_FILE_LOAD_HOOK - JAVA_EVENT_VM_INIT] = (void (*)(void))rewrite,
    };
    return (jvmti != NULL || JAVA(vm, GetEnv, &jvmti, JAVA_JVMTI_1_1) == 0) &&
           JAVA(jvmti, AddCapabilities, capabilities) == 0 &&
           JAVA(jvmti, SetEventCallbacks, (const void *)callbacks, sizeof callbacks) == 0;
}

bool rewriting_begin_at_start_up(java_table vm) {
    starting_vm = vm;
    is_wanted = open_environment(vm) && switch_event(JAVA_EVENT_VM_INIT, true);
    return is_wanted;
}

void rewriting_begin(java_table vm, java_table jni) {
    is_wanted = open_environment(vm) && helper_define(jvmti, jni) &&
                switch_event(JAVA_EVENT_CLASS_FILE_LOAD_HOOK, true);
    if (is_wanted) {
        has_begun = true;
        retransform_loaded(jni);
    } else {
        notice_raise("pools-unavailable",
                     "The JVM does not let the agent rewrite classes, so pools are not followed.");
    }
}

bool rewriting_end(void) {
    is_wanted = false;
    return atomic_exchange(&has_begun, false);
}

void rewriting_undo(java_table jni) {
    switch_event(JAVA_EVENT_CLASS_FILE_LOAD_HOOK, false);
    retransform_loaded(jni);
}

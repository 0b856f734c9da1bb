#include "pools/helper.h"

#include "base/wakeup.h"
#include "pools/buffers.h"
#include "pools/handlers.h"
#include "pools/helper_class.h"
#include "pools/probes.h"
#include "resources/filter.h"

#include <string.h>

_Static_assert(sizeof(struct lane) == 64 && offsetof(struct lane, handovers) == 8 &&
                   LANE_COUNT == 256 && FILTER_WORDS == 1 << 20,
               "JfrRecorderPools1.java has these too");

#define NATIVE(name) Java_java_lang_JfrRecorderPools1_##name

enum {
    FIRST_WITH_MODULES = 9,
    LINK_ATTEMPTS = 200,
};

static java_table tools;

// The JVM looks for these in its agents. RegisterNatives would make it print a warning. The first
// call of each, which links it, has no lane.

EXPORTED struct lane *NATIVE(lanes)(void) {
    return lanes;
}

EXPORTED void NATIVE(sample)(java_table jni, java_ref helper, struct lane *lane, java_ref buffer,
                             java_ref chunk, uint64_t key, uint64_t size) {
    (void)helper;
    if (lane != NULL) {
        buffers_sample(tools, jni, lane, (struct taken_buffer){buffer, chunk, key, size});
    }
}

EXPORTED void NATIVE(giveBack)(java_table jni, java_ref helper, struct lane *lane, uint64_t key) {
    (void)jni, (void)helper;
    if (lane != NULL) {
        buffers_give_back(lane, key);
    }
}

EXPORTED void NATIVE(follow)(java_table jni, java_ref helper, struct lane *lane, java_ref message,
                             java_ref context) {
    (void)helper;
    if (lane != NULL) {
        handlers_receive(lane, &(struct handover){tools, jni, &pool_buffers, message, context});
    }
}

static bool fill_in(unsigned char *bytes, size_t size, const char *placeholder, void *address) {
    uint64_t big_endian = __builtin_bswap64((uintptr_t)address);
    void *place = memmem(bytes, size, placeholder, sizeof big_endian);
    return place != NULL && memcpy(place, &big_endian, sizeof big_endian) != NULL;
}

static java_ref define(java_table jni) {
    int32_t version = 0;
    JAVA(tools, GetVersionNumber, &version);
    bool has_modules = (version >> 16 & 0xfff) >= FIRST_WITH_MODULES;
    unsigned char bytes[sizeof helper_for_modules];
    size_t size = has_modules ? sizeof helper_for_modules : sizeof helper_for_jdk_8;
    memcpy(bytes, has_modules ? helper_for_modules : helper_for_jdk_8, size);
    if (!fill_in(bytes, size, "LANES...", lanes) ||
        !fill_in(bytes, size, "FILTER..", filter.summary)) {
        return NULL;
    }
    java_ref helper = JAVA(jni, DefineClass, HELPER_CLASS, NULL, bytes, (int32_t)size);
    return java_threw(jni) ? NULL : helper;
}

// A library counts as an agent only once its Agent_OnAttach has returned.
static bool link_natives(java_table jni, java_ref helper) {
    java_member link = JAVA(jni, GetStaticMethodID, helper, "link", "()Z");
    for (int left = java_threw(jni) ? 0 : LINK_ATTEMPTS; left > 0; left--) {
        bool is_ours = JAVA(jni, CallStaticBooleanMethodA, helper, link, NULL);
        if (!java_threw(jni)) {
            return is_ours;
        }
        nap(10 * MILLISECOND);
    }
    return false;
}

bool helper_define(java_table jvmti, java_table jni) {
    static bool is_ready;
    if (!is_ready) {
        tools = jvmti;
        java_ref helper = define(jni);
        is_ready = helper != NULL && link_natives(jni, helper);
    }
    return is_ready;
}

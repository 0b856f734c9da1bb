#include "pools/helper.h"

#include "pool_helper.h"
#include "pools/buffers.h"
#include "pools/handlers.h"
#include "pools/probes.h"
#include "resources/filter.h"

#define OBJECT "Ljava/lang/Object;"

_Static_assert(sizeof(struct lane) == 64 && offsetof(struct lane, handovers) == 8 &&
                   LANE_COUNT == 256 && FILTER_WORDS == 1 << 20,
               "JfrRecorderPools1.java has these too");

enum {
    FIRST_WITH_MODULES = 9
};

static java_table tools;

static struct lane *address_of_lanes(void) {
    return lanes;
}

static void *address_of_filter(void) {
    return filter.summary;
}

static void sample(java_table jni, java_ref helper, struct lane *lane, java_ref buffer,
                   java_ref chunk, uint64_t key, uint64_t size) {
    (void)helper;
    buffers_sample(tools, jni, lane, (struct taken_buffer){buffer, chunk, key, size});
}

static void give_back(java_table jni, java_ref helper, struct lane *lane, uint64_t key) {
    (void)jni;
    (void)helper;
    buffers_give_back(lane, key);
}

static void follow(java_table jni, java_ref helper, struct lane *lane, java_ref message,
                   java_ref context) {
    (void)helper;
    handlers_receive(lane, &(struct handover){tools, jni, &pool_buffers, message, context});
}

static const struct java_native natives[] = {
    {"lanes", "()J", (void (*)(void))address_of_lanes},
    {"filter", "()J", (void (*)(void))address_of_filter},
    {"sample", "(J" OBJECT OBJECT "JJ)V", (void (*)(void))sample},
    {"giveBack", "(JJ)V", (void (*)(void))give_back},
    {"follow", "(J" OBJECT OBJECT ")V", (void (*)(void))follow},
};

static java_ref define(java_table jni) {
    int32_t version = 0;
    JAVA(tools, GetVersionNumber, &version);
    bool has_modules = (version >> 16 & 0xfff) >= FIRST_WITH_MODULES;
    return JAVA(jni, DefineClass, HELPER_CLASS, NULL,
                has_modules ? helper_for_modules : helper_for_jdk_8,
                has_modules ? sizeof helper_for_modules : sizeof helper_for_jdk_8);
}

bool helper_define(java_table jvmti, java_table jni) {
    static bool is_ready;
    if (is_ready) {
        return true;
    }
    tools = jvmti;
    java_ref helper = define(jni);
    if (!java_threw(jni) && JAVA(jni, RegisterNatives, helper, natives, COUNT_OF(natives)) == 0) {
        // This initializes the class, so that no probe is the first to find out that it cannot be.
        is_ready = JAVA(jni, GetStaticMethodID, helper, "lane", "()J") != NULL;
    }
    return !java_threw(jni) && is_ready;
}

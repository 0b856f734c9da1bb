#include "pools/handlers.h"

#include "base/hash.h"
#include "pools/shapes.h"
#include "pools/stacks.h"
#include "resources/live.h"
#include "stack/workspace.h"

#include <string.h>

enum {
    // More than a long pipeline takes, in and out again.
    HANDOVERS = 32,
    // An aggregated request is a holder, a composite, a component, a slice and a buffer deep.
    OBJECTS_IN_A_MESSAGE = 96,
    FOLLOWED_SLOTS = 1024,
};

static struct followed {
    _Atomic uint64_t key;
    atomic_bool has_left_netty;
} followed[FOLLOWED_SLOTS];

static struct followed *slot_of(uint64_t key) {
    return &followed[hash_mix(0, key) % FOLLOWED_SLOTS];
}

void handlers_follow(struct lane *lane, uint64_t key) {
    slot_of(key)->has_left_netty = false;
    slot_of(key)->key = key;
    lane->followed = key;
    lane->handovers = HANDOVERS;
}

void handlers_forget(struct lane *lane, uint64_t key) {
    if (slot_of(key)->key == key) {
        slot_of(key)->key = 0;
    }
    if (lane->followed == key) {
        lane->handovers = 0;
    }
}

void handlers_forget_all(void) {
    for (size_t i = 0; i < FOLLOWED_SLOTS; i++) {
        followed[i].key = 0;
    }
}

static void put_on_top(const struct resource *kind, uint64_t key, const char *signature) {
    // Netty's own handlers pass on what they get, so they do not take the place of the user's.
    bool is_nettys = strstr(signature, "netty/") != NULL;
    struct workspace_hold hold;
    if ((is_nettys && slot_of(key)->has_left_netty) || !workspace_enter(&hold)) {
        return;
    }
    slot_of(key)->has_left_netty = !is_nettys;
    constant_ref stack = pool_stack_trimmed(workspace_stack(&hold, FUNCTION_malloc));
    stack = pool_stack_received_by(stack, signature + 1, strlen(signature) - 2);
    if (stack != NO_CONSTANT) {
        live_replace_stack(kind->number, key, stack);
    }
    workspace_leave(&hold);
}

static void name_handler(const struct handover *handover, uint64_t key) {
    java_table jni = handover->jni;
    // The two ends of a pipeline have no handler.
    java_member field = shape_of(handover->jvmti, jni, handover->context, NULL).handler.id;
    java_ref handler = field ? JAVA(jni, GetObjectField, handover->context, field) : NULL;
    java_ref type = handler ? JAVA(jni, GetObjectClass, handler) : NULL;
    char *signature = NULL;
    if (type && JAVA(handover->jvmti, GetClassSignature, type, &signature, NULL) == 0) {
        put_on_top(handover->kind, key, signature);
        JAVA(handover->jvmti, Deallocate, signature);
    }
    JAVA(jni, DeleteLocalRef, type);
    JAVA(jni, DeleteLocalRef, handler);
}

// As the helper class makes it.
static uint64_t key_of(const struct handover *handover, java_ref buffer,
                       const struct shape *shape) {
    java_ref chunk = JAVA(handover->jni, GetObjectField, buffer, shape->chunk.id);
    int32_t hash = 0;
    if (chunk != NULL) {
        JAVA(handover->jvmti, GetObjectHashCode, chunk, &hash);
        JAVA(handover->jni, DeleteLocalRef, chunk);
    }
    uint32_t offset = (uint32_t)shape_number(handover->jni, buffer, shape->offset);
    return hash != 0 ? (uint64_t)hash << 32 | (offset ^ (uint32_t)hash) : 0;
}

struct search {
    java_ref found[OBJECTS_IN_A_MESSAGE];
    size_t count;
};

static void add(struct search *search, java_ref object) {
    if (object != NULL) {
        search->found[search->count++] = object;
    }
}

static void add_linked(java_table jni, struct search *search, java_ref object,
                       struct shape_field link) {
    java_ref linked = JAVA(jni, GetObjectField, object, link.id);
    if (link.type != '[' || linked == NULL) {
        add(search, linked);
        return;
    }
    // Room is left for what the elements lead to.
    int32_t length = JAVA(jni, GetArrayLength, linked);
    for (int32_t i = 0; i < length && search->count < OBJECTS_IN_A_MESSAGE / 4; i++) {
        add(search, JAVA(jni, GetObjectArrayElement, linked, i));
    }
    JAVA(jni, DeleteLocalRef, linked);
}

static void look_into(const struct handover *handover, struct search *search, java_ref object) {
    struct shape shape = shape_of(handover->jvmti, handover->jni, object, NULL);
    if (shape.chunk.id != NULL) {
        uint64_t key = key_of(handover, object, &shape);
        if (key != 0 && slot_of(key)->key == key) {
            name_handler(handover, key);
        }
        return;
    }
    for (size_t i = 0; i < SHAPE_LINKS && shape.links[i].id != NULL; i++) {
        if (search->count < OBJECTS_IN_A_MESSAGE) {
            add_linked(handover->jni, search, object, shape.links[i]);
        }
    }
}

void handlers_receive(struct lane *lane, const struct handover *handover) {
    lane->handovers--;
    if (handover->context == NULL) {
        return;
    }
    if (JAVA(handover->jni, PushLocalFrame, 2 * OBJECTS_IN_A_MESSAGE) != 0) {
        java_threw(handover->jni);
        return;
    }
    struct search search = {.count = 0};
    add(&search, handover->message);
    for (size_t i = 0; i < search.count; i++) {
        look_into(handover, &search, search.found[i]);
    }
    JAVA(handover->jni, PopLocalFrame, NULL);
}

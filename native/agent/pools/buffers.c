#include "pools/buffers.h"

#include "pools/handlers.h"
#include "pools/shapes.h"
#include "pools/stacks.h"
#include "resources/filter.h"
#include "schema.h"

enum {
    CHUNK_SLOTS = 1 << 14,
    HALF = 32,
};

// A sample has no room for its chunk's size. Each slot has a chunk's hash, and then its size.
static _Atomic uint64_t chunk_sizes[CHUNK_SLOTS];
static _Atomic uint64_t min_size, max_size;

static void note_chunk(uint64_t key, int64_t size) {
    uint64_t hash = key >> HALF;
    chunk_sizes[hash % CHUNK_SLOTS] = hash << HALF | (size > UINT32_MAX ? 0 : (uint32_t)size);
}

static int64_t chunk_size(int64_t key) {
    uint64_t hash = (uint64_t)key >> HALF;
    uint64_t slot = chunk_sizes[hash % CHUNK_SLOTS];
    return slot >> HALF == hash ? (uint32_t)slot : 0;
}

static void write_taken(struct buffer *out, const struct resource_event *buffer) {
    emit_pool_buffer(out, &(struct pool_buffer_event){
                              .start_time = buffer->time,
                              .event_thread = buffer->thread,
                              .stack_trace = buffer->stack,
                              .id = buffer->key,
                              .size = buffer->size,
                              .weight = buffer->weight,
                              .estimated_size = buffer->estimated_size,
                              .chunk_size = chunk_size(buffer->key),
                          });
}

static void write_given_back(struct buffer *out, const struct resource_event *buffer) {
    emit_pool_release(out, &(struct pool_release_event){buffer->time, buffer->thread, buffer->key});
}

static void write_carried(struct buffer *out, const struct resource_event *buffer) {
    emit_live_pool_buffer(out, &(struct live_pool_buffer_event){
                                   .start_time = buffer->time,
                                   .event_thread = buffer->thread,
                                   .stack_trace = buffer->stack,
                                   .id = buffer->key,
                                   .size = buffer->size,
                                   .weight = buffer->weight,
                                   .estimated_size = buffer->estimated_size,
                                   .chunk_size = chunk_size(buffer->key),
                                   .allocation_time = buffer->taken_at,
                               });
}

struct buffer_taking {
    struct taking taking;
    struct lane *lane;
};

static constant_ref stack_of(const struct taking *taking, constant_ref walked) {
    constant_ref stack = pool_stack_trimmed(walked);
    if (pool_stack_is_nettys(stack)) {
        handlers_follow(((const struct buffer_taking *)taking)->lane, taking->key);
    }
    return stack;
}

struct resource pool_buffers = {
    .write_taken = write_taken,
    .write_given_back = write_given_back,
    .write_carried = write_carried,
    .stack_of = stack_of,
};

void buffers_start(const struct options *options) {
    min_size = options->min_size;
    max_size = options->max_size;
    resource_declare(&pool_buffers);
    handlers_forget_all();
}

static bool is_native(java_table jni, java_ref buffer, const struct shape *shape) {
    if (shape->is_native == NULL) {
        return shape->pool->is_native == NULL;
    }
    bool answer = JAVA(jni, CallBooleanMethodA, buffer, shape->is_native, NULL);
    return !java_threw(jni) && answer;
}

void buffers_sample(java_table jvmti, java_table jni, struct lane *lane,
                    struct taken_buffer taken) {
    float weight = lane_expire(lane, taken.size);
    if (weight == 0 || taken.buffer == NULL || taken.chunk == NULL || taken.size < min_size ||
        taken.size > max_size) {
        return;
    }
    struct shape shape = shape_of(jvmti, jni, taken.buffer, NULL);
    if (shape.pool == NULL || !is_native(jni, taken.buffer, &shape)) {
        return;
    }
    struct shape chunks = shape_of(jvmti, jni, taken.chunk, shape.pool->chunk_size);
    note_chunk(taken.key, shape_number(jni, taken.chunk, chunks.chunk_size));
    struct buffer_taking taking = {
        {.function = FUNCTION_malloc, .weight = weight, .key = taken.key, .size = taken.size},
        lane,
    };
    resource_take(&pool_buffers, &taking.taking);
}

void buffers_give_back(struct lane *lane, uint64_t key) {
    if (filter_may_hold(key)) {
        handlers_forget(lane, key);
        resource_give_back(&pool_buffers, key);
    }
}

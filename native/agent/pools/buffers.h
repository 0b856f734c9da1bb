// Pooled buffers as a kind of resource. For a thread that is in a native method of the helper's.
#pragma once

#include "jvmti/functions.h"
#include "pools/lanes.h"
#include "resources/resource.h"

extern INTERNAL struct resource pool_buffers;

// From the part's start.
void buffers_start(const struct options *options);

struct taken_buffer {
    java_ref buffer, chunk;
    uint64_t key, size;
};

void buffers_sample(java_table jvmti, java_table jni, struct lane *lane, struct taken_buffer taken);
void buffers_give_back(struct lane *lane, uint64_t key);

#include "pools/known.h"

#include "base/compiler.h"

#include <string.h>

static const struct known_pool pools[] = {
    {
        .buffer_class = "netty/buffer/PooledByteBuf",
        .chunk = "chunk",
        .offsets = {"offset"},
        .size = "length",
        .release = "deallocate",
        .chunk_size = "chunkSize",
        .is_native = "isDirect",
    },
    {
        .buffer_class = "netty/buffer/AdaptivePoolingAllocator$AdaptiveByteBuf",
        .chunk = "chunk",
        .offsets = {"startIndex", "adjustment"},
        .size = "length",
        .release = "deallocate",
        .chunk_size = "capacity",
        .is_native = "isDirect",
    },
    {
        // Arrow's, over Netty's pool.
        .buffer_class = "/NettyAllocationManager",
        .offsets = {"allocatedAddress"},
        .size = "allocatedSize",
        .release = "release0",
        .chunk_size = "allocatedSize",
    },
    {
        // Arrow's, over malloc.
        .buffer_class = "/UnsafeAllocationManager",
        .offsets = {"allocatedAddress"},
        .size = "allocatedSize",
        .release = "release0",
        .chunk_size = "allocatedSize",
    },
};

bool name_ends_with(const char *name, size_t length, const char *end) {
    return length >= strlen(end) && memcmp(name + length - strlen(end), end, strlen(end)) == 0;
}

const struct known_pool *known_pool_of(const char *name, size_t length) {
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        if (name_ends_with(name, length, pools[i].buffer_class)) {
            return &pools[i];
        }
    }
    return NULL;
}

bool known_is_pipeline(const char *name, size_t length) {
    return name_ends_with(name, length, "netty/channel/DefaultChannelPipeline");
}

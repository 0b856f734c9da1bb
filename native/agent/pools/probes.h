// Puts calls of the helper class into a pool's class, or into Netty's pipeline. They refer only to
// fields that the class was seen to have, and have no branch, so the class verifies as it did.
#pragma once

#include "output/buffer.h"
#include "pools/known.h"

#define HELPER_CLASS "java/lang/JfrRecorderPools1"

// Each writes the new class file. False for a version that is not understood.
bool probe_pool(struct buffer *out, const struct known_pool *pool, const uint8_t *bytes,
                size_t size);
bool probe_pipeline(struct buffer *out, const uint8_t *bytes, size_t size);

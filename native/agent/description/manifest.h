// Finds the manifest in a jar. Not inside a hook.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MANIFEST_SIZE = 4096
};

// Its start, as it is stored. The agent has no zlib, so readers inflate it.
struct manifest {
    bool is_deflated;
    size_t size;
    uint8_t bytes[MANIFEST_SIZE];
};

bool manifest_read(struct manifest *manifest, const char *jar);

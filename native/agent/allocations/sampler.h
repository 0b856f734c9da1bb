// What hooks do when a call matters: it was sampled, or it frees a block that may have been.
#pragma once

#include "functions/functions.h"
#include "options/options.h"
#include "resources/live.h"

#include <stdatomic.h>

// Not inside a hook. `sampler_open` comes before any slot is patched, `sampler_start` after all
// are, and `sampler_close` once the writer is done. `options` lasts until then.
bool sampler_open(const struct options *options);
void sampler_start(void);
// Returns once no hook records any more.
void sampler_stop(void);
void sampler_close(void);
void sampler_after_fork(void);

// Whether the options need the calls that are not sampled too.
bool sampler_sees_every_call(void);

// Samples that there was no room for, and the bytes that they stood for.
uint64_t sampler_declined_samples(void);
uint64_t sampler_declined_bytes(void);

// The rest runs inside hooks, and keeps errno.
extern INTERNAL atomic_bool sampler_is_tracing;

// Whether `minsize`, `maxsize` and `function` let this call through. With a workspace.
bool sampler_selects(enum function function, size_t size);

struct new_block {
    enum function function;
    float weight;
    bool is_linked_in; // The function belongs to an allocator inside the program.
    uintptr_t address;
    size_t size;
    size_t inherited;
};

void sampler_allocated(const struct new_block *block);
void sampler_freeing(uintptr_t address);
struct resize sampler_resizing(uintptr_t address);
void sampler_resized(uintptr_t address, struct resize resize, bool succeeded);
// For a live block that is no sample: its size, if it is so large that it would have been one had
// it been allocated while recording. Otherwise 0.
size_t sampler_size_from_before(void *block);

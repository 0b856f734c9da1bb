#include "allocations/sampler.h"

#include "allocations/countdown.h"
#include "allocations/rate.h"
#include "base/notice.h"
#include "output/writer.h"
#include "resources/collections.h"
#include "resources/filter.h"
#include "stack/workspace.h"

#include <fnmatch.h>

enum {
    // A block of this many intervals escapes sampling less than once in a thousand times.
    SURELY_SAMPLED_INTERVALS = 7,
    // Below this, an allocator's rounding would be much of the figure.
    SMALLEST_INHERITED = 1024,
};

atomic_bool sampler_is_tracing;

static const struct options *options;
static bool function_is_selected[FUNCTION_COUNT];
static atomic_uint_fast64_t declined_samples;
static atomic_uint_fast64_t declined_bytes;

bool sampler_sees_every_call(void) {
    return options->trace || options->totals || options->exit_scan;
}

bool sampler_open(const struct options *given) {
    options = given;
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        function_is_selected[i] = options->function_glob[0] == '\0' ||
                                  fnmatch(options->function_glob, hooked_functions[i].name, 0) == 0;
    }
    atomic_store(&declined_samples, 0);
    atomic_store(&declined_bytes, 0);
    rate_start(options->every > 0 ? options->every : options->interval, options->rate);
    return filter_open(sampler_sees_every_call()) && samples_open(options->memory_limit / 4 * 3) &&
           live_open(!options->nofree);
}

static enum shortcut allowed_shortcut(void) {
    if (sampler_sees_every_call()) {
        return SHORTCUT_NONE;
    }
#ifdef __GLIBC__
    // glibc's malloc is known to call no hooked function.
    if (functions_allocator_is_libc()) {
        return SHORTCUT_TAIL_CALL;
    }
#endif
    // jemalloc's calls only mmap and its kin, whose hooks can tell it by the stack.
    return functions_allocator_is_jemalloc() ? SHORTCUT_TAIL_CALL : SHORTCUT_GUARDED_CALL;
}

void sampler_start(void) {
    countdown_start(rate_interval(), options->every > 0, allowed_shortcut());
    atomic_store(&sampler_is_tracing, options->trace);
    workspaces_open();
}

void sampler_stop(void) {
    atomic_store(&sampler_is_tracing, false);
    workspaces_close();
}

void sampler_close(void) {
    countdown_stop();
    filter_close();
    live_close();
    samples_close();
}

void sampler_after_fork(void) {
    atomic_store(&sampler_is_tracing, false);
    workspaces_after_fork();
    countdown_after_fork();
}

uint64_t sampler_declined_samples(void) {
    return atomic_load_explicit(&declined_samples, memory_order_relaxed);
}

uint64_t sampler_declined_bytes(void) {
    return atomic_load_explicit(&declined_bytes, memory_order_relaxed);
}

bool sampler_selects(enum function function, size_t size) {
    return function_is_selected[function] && size >= options->min_size && size <= options->max_size;
}

static void decline(const struct new_block *block, enum shortage shortage) {
    atomic_fetch_add(&declined_samples, 1);
    atomic_fetch_add(&declined_bytes, (uint64_t)weighted_bytes(block->size, block->weight));
    if (shortage == SHORTAGE_LIMIT) {
        notice_raise("sample-limit",
                     "The table of live samples was full, so later samples were declined and "
                     "leaks may be larger than shown. Raise memlimit or the nativemem interval.");
    } else if (shortage == SHORTAGE_STUCK) {
        notice_raise("thread-suspended",
                     "A thread was suspended while it recorded a sample, so other samples were "
                     "declined meanwhile, and leaks may be larger than shown.");
    } else {
        notice_raise("writer-behind",
                     "The file could not be written fast enough, so samples were declined and "
                     "leaks may be larger than shown. Raise the nativemem interval.");
    }
}

static enum shortage try_to_add(struct workspace_hold *hold, const struct new_block *block) {
    rate_count_walk();
    constant_ref thread = workspace_thread(hold);
    struct sample sample = {
        .address = block->address,
        .size = block->size,
        .weight = block->weight,
        .stack = workspace_stack_with(hold, block->function, block->is_linked_in),
        .thread = thread,
        .collections = collections_now(),
    };
    return live_add(&sample, block->inherited < block->size ? block->inherited : block->size);
}

void sampler_allocated(const struct new_block *block) {
    bool writer_is_moving = true;
    struct workspace_hold hold;
    while (workspace_enter(&hold)) {
        unsigned progress = writer_progress();
        bool selected = sampler_selects(block->function, block->size);
        enum shortage shortage = selected ? try_to_add(&hold, block) : SHORTAGE_NONE;
        bool waits = shortage == SHORTAGE_BACKLOG && options->interval == 0 && writer_is_moving;
        if (shortage != SHORTAGE_NONE && !waits) {
            decline(block, shortage);
        }
        workspace_leave(&hold);
        if (!waits) {
            return;
        }
        writer_is_moving = writer_await_progress(progress);
    }
}

static struct release release_at(struct workspace_hold *hold) {
    return (struct release){workspace_thread(hold), collections_now()};
}

void sampler_freeing(uintptr_t address) {
    struct workspace_hold hold;
    if (workspace_enter(&hold)) {
        live_remove(address, release_at(&hold));
        workspace_leave(&hold);
    }
}

struct resize sampler_resizing(uintptr_t address) {
    struct resize resize = {0};
    struct workspace_hold hold;
    if (workspace_enter(&hold)) {
        resize = live_begin_resize(address, release_at(&hold));
        workspace_leave(&hold);
    }
    return resize;
}

void sampler_resized(uintptr_t address, struct resize resize, bool succeeded) {
    struct workspace_hold hold;
    if (workspace_enter(&hold)) {
        live_end_resize(address, resize, succeeded, collections_now());
        workspace_leave(&hold);
    }
}

size_t sampler_size_from_before(void *block) {
    struct guard_frame before = guard_enter(GUARD_FORWARDING);
    size_t size = functions_usable_size(block);
    guard_leave(before);
    struct workspace_hold hold;
    if (size < SMALLEST_INHERITED || !workspace_enter(&hold)) {
        return 0;
    }
    bool nothing_was_passed_over = !options->nofree && options->every == 0 &&
                                   options->min_size == 0 && size <= options->max_size &&
                                   options->function_glob[0] == '\0' &&
                                   sampler_declined_samples() == 0;
    bool is_large = size / SURELY_SAMPLED_INTERVALS >= rate_highest_interval();
    workspace_leave(&hold);
    return nothing_was_passed_over && is_large ? size : 0;
}

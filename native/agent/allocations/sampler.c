#include "allocations/sampler.h"

#include "allocations/countdown.h"
#include "allocations/rate.h"
#include "resources/collections.h"
#include "resources/counts.h"
#include "stack/workspace.h"

enum {
    // A block of this many intervals escapes sampling less than once in a thousand times.
    SURELY_SAMPLED_INTERVALS = 7,
    // Below this, an allocator's rounding would be much of the figure.
    SMALLEST_INHERITED = 1024,
};

static const struct options *options;

static enum shortcut allowed_shortcut(void) {
    if (options_need_every_call(options)) {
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

static bool start(const struct options *given, struct failure *failure) {
    (void)failure;
    options = given;
    resource_declare(&malloc_blocks);
    rate_start(options);
    return true;
}

static void begin_sampling(void) {
    enum cost cost = options->every > 0          ? COST_ONE
                     : options->is_interval_auto ? COST_SIZE_AND_SURCHARGE
                                                 : COST_SIZE;
    countdown_start(rate_interval(), cost, allowed_shortcut());
}

static void flush(struct buffer *out, bool last) {
    (void)out;
    (void)last;
    rate_review(sample_counts.live_samples);
}

const struct part allocations_part = {
    .start = start,
    .begin_sampling = begin_sampling,
    .flush = flush,
    .stop = countdown_stop,
    .after_fork = countdown_after_fork,
};

struct resize sampler_resizing(uintptr_t address) {
    struct resize resize = {0};
    struct workspace_hold hold;
    if (workspace_enter(&hold)) {
        resize = live_begin_resize(
            address, (struct release){workspace_thread(&hold), collections_now(), RESOURCE_MALLOC});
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
                                   resources_declined_samples() == 0;
    bool is_large = size / SURELY_SAMPLED_INTERVALS >= rate_highest_interval();
    workspace_leave(&hold);
    return nothing_was_passed_over && is_large ? size : 0;
}

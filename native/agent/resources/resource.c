#include "resources/resource.h"

#include "base/notice.h"
#include "output/writer.h"
#include "resources/collections.h"
#include "resources/live.h"
#include "stack/workspace.h"

#include <stdatomic.h>

static const struct resource *kinds[RESOURCE_KINDS];
static bool waits_for_writer;
static atomic_uint_fast64_t declined_samples;
static atomic_uint_fast64_t declined_bytes;

void resource_declare(struct resource *kind) {
    uint8_t number = kind->is_malloc ? RESOURCE_MALLOC : RESOURCE_MALLOC + 1;
    while (kinds[number] != NULL && kinds[number] != kind) {
        if (++number == RESOURCE_KINDS) {
            __builtin_trap(); // A sample needs another bit. No input can cause this.
        }
    }
    kind->number = number;
    kinds[number] = kind;
}

const struct resource *resource_numbered(unsigned number) {
    return kinds[number];
}

void resources_start(bool waits_for_room) {
    waits_for_writer = waits_for_room;
    atomic_store(&declined_samples, 0);
    atomic_store(&declined_bytes, 0);
}

uint64_t resources_declined_samples(void) {
    return atomic_load_explicit(&declined_samples, memory_order_relaxed);
}

uint64_t resources_declined_bytes(void) {
    return atomic_load_explicit(&declined_bytes, memory_order_relaxed);
}

static void decline(const struct taking *taking, enum shortage shortage) {
    atomic_fetch_add(&declined_samples, 1);
    atomic_fetch_add(&declined_bytes, (uint64_t)weighted_bytes(taking->size, taking->weight));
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

static ALWAYS_INLINE enum shortage
try_to_add(struct workspace_hold *hold, const struct resource *kind, const struct taking *taking) {
    constant_ref thread = workspace_thread(hold);
    struct sample sample = {
        .address = taking->key,
        .size = taking->size,
        .weight = taking->weight,
        .stack = workspace_stack_with(hold, taking->function, taking->allocator),
        .thread = thread,
        .collections = collections_now(),
        .resource = kind->number,
    };
    if (unlikely(kind->stack_of != NULL)) {
        sample.stack = kind->stack_of(taking, sample.stack);
    }
    return live_add(&sample, taking->inherited < taking->size ? taking->inherited : taking->size);
}

// False when the sample has to wait for a flush, which it may only if `may_wait`.
static ALWAYS_INLINE bool add_or_decline(const struct resource *kind, const struct taking *taking,
                                         bool may_wait) {
    struct workspace_hold hold;
    if (!workspace_enter(&hold)) {
        return true;
    }
    bool is_admitted = kind->admits == NULL || kind->admits(taking);
    enum shortage shortage = is_admitted ? try_to_add(&hold, kind, taking) : SHORTAGE_NONE;
    bool waits = shortage == SHORTAGE_BACKLOG && waits_for_writer && may_wait;
    if (unlikely(shortage != SHORTAGE_NONE) && !waits) {
        decline(taking, shortage);
    }
    workspace_leave(&hold);
    return !waits;
}

static NEVER_INLINE void add_after_a_flush(const struct resource *kind,
                                           const struct taking *taking) {
    bool writer_is_moving = true;
    for (unsigned seen = writer_progress(); !add_or_decline(kind, taking, writer_is_moving);
         seen = writer_progress()) {
        writer_is_moving = writer_await_progress(seen);
    }
}

void resource_take(const struct resource *kind, const struct taking *taking) {
    if (unlikely(!add_or_decline(kind, taking, true))) {
        add_after_a_flush(kind, taking);
    }
}

void resource_give_back(const struct resource *kind, uintptr_t key) {
    struct workspace_hold hold;
    if (workspace_enter(&hold)) {
        live_remove(key,
                    (struct release){workspace_thread(&hold), collections_now(), kind->number});
        workspace_leave(&hold);
    }
}

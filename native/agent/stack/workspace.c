#include "stack/workspace.h"

#include "base/hash.h"
#include "base/lock.h"
#include "base/signals.h"
#include "base/wakeup.h"

#include <errno.h>

// Threads share a few workspaces, so that the agent keeps nothing for a thread that it must clean
// up. The ordinary ones are only ever tried, since a suspended thread may hold one for good. The
// sheltered ones are held with signals put off, so a thread can wait for them.
enum {
    ORDINARY = 64,
    SHELTERED = 8,
    WORKSPACES = ORDINARY + SHELTERED
};
#define FIRST_WAIT (MILLISECOND / 100)

struct workspace {
    _Alignas(CACHE_LINE) struct bare_lock lock;
    struct walker *walker;
};

static _Thread_local struct {
    struct thread_memo memo;
    uint32_t memo_generation;
    uint8_t workspace; // The one that it used last.
} remembered AGENT_TLS;

static struct workspace workspaces[WORKSPACES];
static atomic_bool is_open;
static uint32_t memo_generation;

static struct workspace *take_first_free(size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        if (bare_lock_try(&workspaces[i].lock, LOCK_WORKSPACE)) {
            return &workspaces[i];
        }
    }
    return NULL;
}

static NEVER_INLINE struct workspace *take_sheltered(void) {
    signals_put_off();
    struct workspace *workspace = take_first_free(ORDINARY, WORKSPACES);
    if (workspace == NULL) {
        workspace = &workspaces[ORDINARY + hash_mix(0, (uintptr_t)&this_thread) % SHELTERED];
        bare_lock_acquire(&workspace->lock, LOCK_WORKSPACE);
    }
    return workspace;
}

static struct workspace *take_workspace(void) {
    struct workspace *workspace = &workspaces[remembered.workspace];
    if (likely(bare_lock_try(&workspace->lock, LOCK_WORKSPACE))) {
        return workspace;
    }
    workspace = take_first_free(0, ORDINARY);
    if (workspace == NULL) {
        return take_sheltered();
    }
    remembered.workspace = (uint8_t)(workspace - workspaces);
    return workspace;
}

static ALWAYS_INLINE bool enter(struct workspace_hold *hold, struct workspace *(*take)(void)) {
    if (this_thread.guard == GUARD_AGENT || !atomic_load_explicit(&is_open, memory_order_relaxed)) {
        return false;
    }
    hold->errno_at = &errno;
    hold->saved_errno = *hold->errno_at;
    hold->before = guard_enter(GUARD_AGENT);
    hold->workspace = take();
    if (unlikely(!atomic_load_explicit(&is_open, memory_order_acquire))) {
        workspace_leave(hold);
        return false;
    }
    if (unlikely(hold->workspace->walker == NULL)) {
        hold->workspace->walker = stack_new_walker();
    }
    if (unlikely(remembered.memo_generation != memo_generation)) {
        remembered.memo_generation = memo_generation;
        remembered.memo = (struct thread_memo){0};
    }
    return true;
}

bool workspace_enter(struct workspace_hold *hold) {
    return enter(hold, take_workspace);
}

bool workspace_enter_sheltered(struct workspace_hold *hold) {
    return enter(hold, take_sheltered);
}

void workspace_leave(struct workspace_hold *hold) {
    bool is_sheltered = hold->workspace >= workspaces + ORDINARY;
    if (unlikely(is_sheltered)) {
        bare_lock_release(&hold->workspace->lock, LOCK_WORKSPACE);
    } else {
        bare_lock_release_tried(&hold->workspace->lock, LOCK_WORKSPACE);
    }
    guard_leave(hold->before);
    *hold->errno_at = hold->saved_errno;
    if (unlikely(is_sheltered)) {
        signals_let_in();
    }
}

constant_ref workspace_thread(struct workspace_hold *hold) {
    (void)hold; // It proves that the caller may intern constants.
    return stack_current_thread(&remembered.memo);
}

struct stack_bounds *workspace_stack_bounds(void) {
    return &remembered.memo.bounds;
}

constant_ref workspace_stack(struct workspace_hold *hold, enum function called) {
    return workspace_stack_with(hold, called, 0);
}

constant_ref workspace_stack_with(struct workspace_hold *hold, enum function called,
                                  unsigned allocator) {
    struct called_function top = {hooked_functions[called].name, real_functions[called], called};
    if (unlikely(allocator != 0)) {
        top.address = bundled_allocators[allocator];
        top.index += allocator * FUNCTION_COUNT;
    }
    struct walker *walker = hold->workspace->walker;
    return walker != NULL ? stack_capture(walker, &remembered.memo, &top) : NO_CONSTANT;
}

static void open_all(void) {
    for (size_t i = 0; i < WORKSPACES; i++) {
        workspaces[i].walker = NULL;
    }
    memo_generation++;
    atomic_store(&is_open, true);
}

void workspaces_pause(void) {
    for (size_t i = 0; i < ORDINARY; i++) {
        for (int64_t wait = FIRST_WAIT; !bare_lock_try(&workspaces[i].lock, LOCK_WORKSPACE);) {
            nap(wait);
            wait = wait < MILLISECOND ? 2 * wait : wait;
        }
    }
    for (size_t i = ORDINARY; i < WORKSPACES; i++) {
        bare_lock_acquire(&workspaces[i].lock, LOCK_WORKSPACE);
    }
}

void workspaces_resume(void) {
    memo_generation++;
    for (size_t i = 0; i < WORKSPACES; i++) {
        bare_lock_release(&workspaces[i].lock, LOCK_WORKSPACE);
    }
}

// Returns once no hook records any more.
static void close_all(void) {
    atomic_store(&is_open, false);
    workspaces_pause();
    workspaces_resume();
}

static void after_fork(void) {
    atomic_store(&is_open, false);
    for (size_t i = 0; i < WORKSPACES; i++) {
        bare_lock_reset(&workspaces[i].lock);
    }
}

const struct part workspaces_part = {
    .begin_sampling = open_all, .end_sampling = close_all, .after_fork = after_fork};

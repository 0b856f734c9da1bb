#include "control/lifetime.h"

#include "base/clock.h"
#include "base/descriptor.h"
#include "base/loaded.h"
#include "base/thread.h"
#include "base/wakeup.h"
#include "control/command.h"
#include "control/messages.h"
#include "control/recording.h"
#include "control/server.h"
#include "hooks/loader.h"
#include "output/file_name.h"
#include "reachability/reachability.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

// The lock's holder may be waiting for the very thread that wants it.
#define PATIENCE (3 * SECOND)

// Keeps other callers out while one lets go of the control lock, to wait for the control thread.
static struct bare_lock entry_lock;
// Tells the child of a vfork or a raw clone, where no fork handler ran, that it is not the owner.
static _Atomic pid_t owner;

static struct caller hide_caller(void) {
    struct caller caller = {.saved_errno = errno, .before = guard_enter(GUARD_AGENT)};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller.cancel_state);
    return caller;
}

static void restore_caller(struct caller caller) {
    pthread_setcancelstate(caller.cancel_state, NULL);
    guard_leave(caller.before);
    errno = caller.saved_errno;
}

static void after_fork_in_child(void) {
    struct caller caller = hide_caller();
    bool follows = recording_is_running() && recording_options()->children;
    atomic_store(&owner, 0);
    locks_after_fork();
    bare_lock_reset(&entry_lock);
    bare_lock_reset(&control_lock);
    loaded_after_fork_in_child();
    threads_after_fork();
    descriptors_after_fork();
    server_after_fork();
    recording_after_fork();
    restore_caller(caller);
    if (follows) {
        caller = agent_enter();
        lifetime_start_unattended(recording_options()->text, true, false);
        agent_leave(caller);
    }
}

struct caller agent_enter(void) {
    static bool follows_forks;
    struct caller caller = hide_caller();
    bare_lock_acquire(&entry_lock, LOCK_ENTRY);
    bare_lock_acquire(&control_lock, LOCK_CONTROL);
    atomic_store(&owner, getpid());
    if (!follows_forks) {
        follows_forks = pthread_atfork(loaded_before_fork, loaded_after_fork_in_parent,
                                       after_fork_in_child) == 0;
    }
    return caller;
}

static bool take_by(int64_t deadline, struct bare_lock *lock, enum lock_name name) {
    while (!bare_lock_try(lock, name)) {
        if (clock_monotonic() >= deadline) {
            return false;
        }
        nap(MILLISECOND);
    }
    return true;
}

bool agent_try_enter(struct caller *caller) {
    if (atomic_load(&owner) != getpid()) {
        return false;
    }
    *caller = hide_caller();
    int64_t deadline = clock_monotonic() + PATIENCE;
    if (take_by(deadline, &entry_lock, LOCK_ENTRY)) {
        if (take_by(deadline, &control_lock, LOCK_CONTROL)) {
            return true;
        }
        bare_lock_release(&entry_lock, LOCK_ENTRY);
    }
    restore_caller(*caller);
    return false;
}

void agent_leave(struct caller caller) {
    server_follow_recording();
    bare_lock_release(&control_lock, LOCK_CONTROL);
    bare_lock_release(&entry_lock, LOCK_ENTRY);
    restore_caller(caller);
}

static bool name_for_child(struct options *options, struct failure *failure) {
    char shared[PATH_MAX];
    memcpy(shared, options->file, sizeof shared);
    return strstr(shared, "%p") != NULL ||
           file_name_tagged(options->file, shared[0] != '\0' ? shared : "out.jfr", "%p") ||
           fail(failure, "the name of the output is too long; choose a shorter one");
}

bool lifetime_start_unattended(const char *text, bool is_child, bool follows_exec) {
    static struct options options;
    struct failure failure;
    bool parsed = options_parse(&options, text, &failure);
    if (parsed && is_child && !options.children) {
        return true;
    }
    options.follows_exec = follows_exec;
    options.is_unattended = true;
    if (!parsed || (is_child && !name_for_child(&options, &failure)) ||
        !command_start(&options, &failure)) {
        messages_say(failure.message);
        return false;
    }
    return true;
}

void lifetime_exit(bool is_last) {
    struct caller caller;
    if (agent_try_enter(&caller)) {
        // A signal handler may have interrupted a hook that holds what the count needs.
        if (recording_is_running() && caller.before.guard == GUARD_NONE) {
            reachability_conclude(is_last ? loader_freeze : NULL);
        }
        recording_finish_file();
        server_shut_down();
        bare_lock_release(&entry_lock, LOCK_ENTRY);
        restore_caller(caller);
    }
    pid_t self = getpid();
    atomic_compare_exchange_strong(&owner, &self, 0);
}

#include "control/lifetime.h"

#include "base/clock.h"
#include "base/loaded.h"
#include "base/thread.h"
#include "control/command.h"
#include "control/recording.h"
#include "control/server.h"
#include "output/file_name.h"
#include "reachability/reachability.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

// The lock's holder may be waiting for the very thread that exits.
#define EXIT_PATIENCE (3 * SECOND)

// Tells the child of a vfork or a raw clone, where no fork handler ran, that it is not the owner.
static _Atomic pid_t owner;

static void after_fork_in_child(void) {
    struct guard_frame before = guard_enter(GUARD_AGENT);
    int saved_errno = errno;
    bool follows = recording_is_running() && recording_options()->children;
    atomic_store(&owner, 0);
    loaded_after_fork_in_child();
    thread_after_fork();
    command_after_fork();
    server_after_fork();
    recording_after_fork();
    errno = saved_errno;
    guard_leave(before);
    if (follows) {
        struct visit visit = visit_begin();
        lifetime_start_unattended(recording_options()->text, true, false);
        visit_end(visit);
    }
}

static struct visit hide_visit(void) {
    struct visit visit = {.saved_errno = errno, .before = guard_enter(GUARD_AGENT)};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &visit.cancel_state);
    return visit;
}

static void leave_visit(struct visit visit) {
    pthread_setcancelstate(visit.cancel_state, NULL);
    guard_leave(visit.before);
    errno = visit.saved_errno;
}

struct visit visit_begin(void) {
    static bool follows_forks;
    struct visit visit = hide_visit();
    lock_acquire(&control_lock);
    atomic_store(&owner, getpid());
    if (!follows_forks) {
        follows_forks = pthread_atfork(loaded_before_fork, loaded_after_fork_in_parent,
                                       after_fork_in_child) == 0;
    }
    return visit;
}

void visit_end(struct visit visit) {
    lock_release(&control_lock);
    leave_visit(visit);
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
    if (!parsed || (is_child && !name_for_child(&options, &failure)) ||
        !command_start(&options, -1, follows_exec, &failure)) {
        server_tell_user(failure.message);
        return false;
    }
    server_report_to_stderr(true);
    return true;
}

static bool take_lock_in_time(void) {
    static struct bell never_rung;
    int64_t deadline = clock_monotonic() + EXIT_PATIENCE;
    while (!lock_try(&control_lock)) {
        if (clock_monotonic() >= deadline) {
            return false;
        }
        bell_wait(&never_rung, 0, MILLISECOND);
    }
    return true;
}

void lifetime_exit(bool is_last) {
    if (atomic_load(&owner) != getpid()) {
        return;
    }
    struct visit visit = hide_visit();
    if (take_lock_in_time()) {
        // A signal handler may have interrupted a hook that holds what the count needs.
        if (recording_is_running() && visit.before.guard == GUARD_NONE) {
            reachability_conclude(is_last);
        }
        recording_finish_file();
        server_shut_down();
        lock_release(&control_lock);
    }
    atomic_store(&owner, 0);
    leave_visit(visit);
}

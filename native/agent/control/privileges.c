// Hooks for the calls that our threads would spoil, and which launchers such as setpriv make.
//
// The kernel refuses some namespaces to a process with threads. And the C library repeats a change
// of user in every thread, and aborts if the results differ, as they do once the program has
// changed its own thread's capabilities. So our threads end before such a call, and start again
// after it.
#include "base/thread.h"
#include "control/lifetime.h"
#include "control/server.h"
#include "freeze/freeze.h"
#include "hooks/forward.h"

#include <errno.h>
#include <sched.h>

// Old headers lack CLONE_NEWTIME.
enum {
    NEW_TIME_NAMESPACE = 0x80
};

typedef int any_function(uintptr_t, uintptr_t, uintptr_t);
typedef bool need(uintptr_t first, uintptr_t second);

static int call(enum function function, need *needs_pause, uintptr_t first, uintptr_t second,
                uintptr_t third) {
    any_function *real = (any_function *)real_functions[function];
    struct caller caller;
    int saved_errno = errno;
    bool is_needed = this_thread.guard == GUARD_NONE && needs_pause(first, second);
    errno = saved_errno;
    if (!is_needed || !agent_try_enter(&caller)) {
        return real(first, second, third);
    }
    server_pause();
    // initgroups loads libraries and allocates, which is the program's own doing.
    guard_leave(caller.before);
    errno = caller.saved_errno;
    int result = real(first, second, third);
    caller.saved_errno = errno;
    caller.before = guard_enter(GUARD_AGENT);
    agent_leave(caller);
    return result;
}

static bool privileges_differ(uintptr_t first, uintptr_t second) {
    (void)first;
    (void)second;
    return !threads_have_callers_privileges();
}

// With other threads of the program's own, the kernel's answer does not depend on ours.
static bool may_be_alone(void) {
    return threads_count() <= thread_agent_count() + 1;
}

static bool unsharing_wants_one_thread(uintptr_t flags, uintptr_t second) {
    (void)second;
    return (flags & (CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM)) && may_be_alone();
}

// A type of 0 stands for any.
static bool entering_wants_one_thread(uintptr_t fd, uintptr_t type) {
    (void)fd;
    return ((int)type == 0 || (type & (CLONE_NEWUSER | CLONE_NEWNS | NEW_TIME_NAMESPACE))) &&
           may_be_alone();
}

// None has more than three arguments, and all of them come in registers.
#define PAUSING_HOOK(id, needs_pause)                                                              \
    HOOK int hook_##id(uintptr_t first, uintptr_t second, uintptr_t third) {                       \
        return call(FUNCTION_##id, needs_pause, first, second, third);                             \
    }

PAUSING_HOOK(setuid, privileges_differ)
PAUSING_HOOK(seteuid, privileges_differ)
PAUSING_HOOK(setreuid, privileges_differ)
PAUSING_HOOK(setresuid, privileges_differ)
PAUSING_HOOK(setgid, privileges_differ)
PAUSING_HOOK(setegid, privileges_differ)
PAUSING_HOOK(setregid, privileges_differ)
PAUSING_HOOK(setresgid, privileges_differ)
PAUSING_HOOK(setgroups, privileges_differ)
PAUSING_HOOK(initgroups, privileges_differ)
PAUSING_HOOK(unshare, unsharing_wants_one_thread)
PAUSING_HOOK(setns, entering_wants_one_thread)

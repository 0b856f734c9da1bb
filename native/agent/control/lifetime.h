// Follows the process through launch, fork and exit. Not for use inside an allocation hook.
#pragma once

#include "base/guard.h"

#include <stdbool.h>

// What a thread of the program was doing when it entered the agent.
struct caller {
    struct guard_frame before;
    int saved_errno;
    int cancel_state;
};

// Every order from a thread of the program goes between these two. They take the control lock,
// hide the agent's allocations, keep errno, and put off cancellation. On leaving, the agent's
// threads are started or ended as needed.
struct caller agent_enter(void);
void agent_leave(struct caller caller);
// For a hook: false when this process has no agent at work, or that does not come free in time.
bool agent_try_enter(struct caller *caller);

// Between those two: starts a recording that no `recorder` watches, and reports on standard error.
// `is_child` puts the pid into the file's name.
bool lifetime_start_unattended(const char *text, bool is_child, bool follows_exec);
// Finishes the file, if this process has a recording. Any thread, also in a signal handler.
// `is_last`: exit has run every handler and destructor.
void lifetime_exit(bool is_last);

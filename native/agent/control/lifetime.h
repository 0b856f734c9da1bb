// Follows the process through launch, fork and exit. Not for use inside an allocation hook.
#pragma once

#include "control/options.h"
#include "sampling/thread.h"

// Every way into the agent from a thread of the program goes between these two. They take the
// control lock, hide the agent's allocations, keep errno, and put off cancellation.
struct visit {
    struct guard_frame before;
    int saved_errno;
    int cancel_state;
};
struct visit visit_begin(void);
void visit_end(struct visit visit);

// Within a visit: starts a recording that no `recorder` watches, and reports on standard error.
// `is_child` puts the pid into the file's name.
bool lifetime_start_unattended(const char *text, bool is_child, bool follows_exec);
// Finishes the file, if this process has a recording. Any thread, also in a signal handler.
// `is_last`: exit has run every handler and destructor.
void lifetime_exit(bool is_last);

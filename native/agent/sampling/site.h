// A hook's way into the recording. Between site_enter and site_leave the recording cannot end,
// constants are not swept, and the thread's own allocations pass unseen. A thread may not wait
// for the writer in there, nor call the real function.
#pragma once

#include "base/guard.h"
#include "constants/constants.h"
#include "hooks/functions.h"

struct workspace;

struct site {
    struct workspace *workspace;
    int saved_errno;
    struct guard_frame before;
};

// False when nothing records, or when the agent itself made the call. site_leave restores errno.
bool site_enter(struct site *site);
// The same, with signals put off until site_leave: for hooks that take the ledger's lock anyway.
bool site_enter_sheltered(struct site *site);
void site_leave(struct site *site);

constant_ref site_thread(struct site *site);
struct stack_bounds *site_stack_bounds(void);
constant_ref site_stack(struct site *site, enum function called);
// The same, where `called` may be the function of that name that is linked into the program.
constant_ref site_stack_with(struct site *site, enum function called, bool is_linked_in);

// The rest is for the agent's own threads.
void sites_open(void);
// Both return once no hook is between site_enter and site_leave.
void sites_close(void);
void sites_pause(void);
// `swept` tells threads to forget the constants that they remember.
void sites_resume(bool swept);
void sites_after_fork(void);

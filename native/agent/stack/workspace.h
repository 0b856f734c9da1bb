// A hook's way into the recording. Between workspace_enter and workspace_leave the recording cannot
// end, constants are not swept, and the thread's own allocations pass unseen. A thread may not wait
// for the writer in there, nor call the real function.
#pragma once

#include "base/guard.h"
#include "base/part.h"
#include "constants/constants.h"
#include "functions/functions.h"
#include "stack/capture.h"

struct workspace;

struct workspace_hold {
    struct workspace *workspace;
    int *errno_at; // Finding it takes a call.
    int saved_errno;
    struct guard_frame before;
};

// False when nothing records, or when the agent itself made the call. workspace_leave restores
// errno.
bool workspace_enter(struct workspace_hold *hold);
// The same, with signals put off until workspace_leave: for hooks that take the ledger's lock
// anyway.
bool workspace_enter_sheltered(struct workspace_hold *hold);
void workspace_leave(struct workspace_hold *hold);

constant_ref workspace_thread(struct workspace_hold *hold);
struct stack_bounds *workspace_stack_bounds(void);
constant_ref workspace_stack(struct workspace_hold *hold, enum function called);
// The same, where `called` may be the function of that name in one of `bundled_allocators`.
constant_ref workspace_stack_with(struct workspace_hold *hold, enum function called,
                                  unsigned allocator);

// For the writer. The first returns once no hook has a workspace. After the second, threads forget
// the constants that they remember.
void workspaces_pause(void);
void workspaces_resume(void);

extern const struct part workspaces_part;

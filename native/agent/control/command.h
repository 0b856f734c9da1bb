// Carries out requests, from the socket or from within the process. Not for use inside a hook.
#pragma once

#include "base/compiler.h"
#include "base/lock.h"
#include "control/reply.h"

// Held for every change to the recording, and by the callers of all below. Whoever holds it may
// wait for the loader's lock.
extern INTERNAL struct lock control_lock;

// `fd` is -1 or a file, which stays the caller's. True when the reply says "ok".
bool command_run(const char *request, int fd, struct reply *reply);

struct failure;
// Starts a recording and the control thread.
bool command_start(const struct options *options, int fd, bool follows_exec,
                   struct failure *failure);
// Whether a recording has ended early, and no `stop` has collected the reason.
bool command_owes_an_explanation(void);
void command_after_fork(void);

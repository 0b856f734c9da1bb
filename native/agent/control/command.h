// Carries out requests, from the socket or from within the process. Not for use inside a hook.
#pragma once

#include "base/compiler.h"
#include "base/lock.h"
#include "control/reply.h"

// Held for every change to the recording, and by the callers of all below. Whoever holds it may
// wait for the loader's lock.
extern INTERNAL struct bare_lock control_lock;

// `fd` is -1 or a file, which stays the caller's. True when the reply says "ok".
bool command_run(const char *request, int fd, struct reply *reply);

struct failure;
// Starts a recording and the agent's threads.
bool command_start(const struct options *options, struct failure *failure);
// Starts the control thread and its socket, for a `start` that is to come. 0, or an errno.
int command_listen(void);

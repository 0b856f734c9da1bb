// Starts and ends the one recording of this process. The caller holds the control lock
// (control/command.h), and its own allocations are guarded.
#pragma once

#include "base/failure.h"
#include "control/options.h"

// `fd` is -1 or the output. `follows_exec` is explained in output/destination.h.
bool recording_start(const struct options *options, int fd, bool follows_exec,
                     struct failure *failure);
// Finishes the file, restores the slots and gives the memory back.
void recording_finish(void);
// At exit: only finishes the file, and gives up if that stalls.
void recording_finish_file(void);
// On the control thread: the sources' slow work, then the duration and any write failure.
void recording_poll(void);
// In the child of a fork: the parent's recording is not this process's.
void recording_after_fork(void);

bool recording_is_running(void);
// The rest describes the running recording, or else the last one.
const struct options *recording_options(void);
int64_t recording_elapsed(void);
// Why it ended early, or NULL.
const char *recording_failure(void);

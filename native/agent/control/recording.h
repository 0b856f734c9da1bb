// Starts and ends the one recording of this process. The caller holds the control lock
// (control/command.h), and its own allocations are guarded.
#pragma once

#include "base/failure.h"
#include "options/options.h"

bool recording_may_start(struct failure *failure);
// The caller then starts the writer.
bool recording_start(const struct options *options, struct failure *failure);
// Finishes the file, restores the slots and gives the memory back.
void recording_finish(void);
// The same, for a reason that the user is told. `error` is an errno.
void recording_end_early(const char *reason, int error);
// The same, on the user's word. False when there is no recording to stop.
bool recording_stop(void);
// Takes back a recording that has only just begun, and its file.
void recording_cancel(void);
// At exit: only finishes the file, and gives up if that stalls.
void recording_finish_file(void);
// On the control thread: the parts' slow work, then the duration and any write failure.
void recording_poll(void);
// Whether the next poll may wait for that long.
bool recording_may_rest(int64_t nanos);
// In the child of a fork: the parent's recording is not this process's.
void recording_after_fork(void);

bool recording_is_running(void);
// Whether a recording has ended early, and no `stop` has collected the reason.
bool recording_owes_an_explanation(void);
// The rest describes the running recording, or else the last one.
const struct options *recording_options(void);
int64_t recording_elapsed(void);
// Why it ended early, or NULL.
const char *recording_failure(void);

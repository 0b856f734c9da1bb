// The writer thread: flushes, starts chunks, rotates files and sweeps the constants.
#pragma once

#include "base/part.h"
#include "options/options.h"

// Its start writes the first chunk, so that a file that cannot be written is a failure to start.
extern const struct part writer_part;

// These are for one controlling thread at a time, and not for use inside a hook.
// Starts the thread, on one that has the agent's descriptors. 0, or an errno.
int writer_spawn(void);
// Ends the thread until the next writer_spawn. False when it has stalled, and so goes on.
bool writer_pause(void);
bool writer_is_at_work(void);
// Returns once all that has happened so far is in the file, or the writer has stalled or ended.
bool writer_flush(void);
// Ends sampling and finishes the file, by itself if the thread is paused. Unless `is_patient`, it
// gives up on a writer that has stalled, and is then false.
bool writer_finish(bool is_patient);
// True after writer_finish, and after a failed write.
bool writer_has_ended(void);
// The errno of that write, ENOENT for a file that is gone, or 0. Once the writer has ended.
int writer_error(void);
// As of the last flush. Any thread.
uint64_t writer_file_bytes(void);

// For a part's flush: lets the writer move what `out` holds to the file. Call it between the events
// of a long run.
void writer_spill(struct buffer *out);
// Asks for a flush now. Any thread, also inside a hook.
void writer_wake(void);

// For a hook that has no room for its sample: read the progress first, then try, then wait outside
// of any workspace. False when the writer has stalled. Keeps errno.
unsigned writer_progress(void);
bool writer_await_progress(unsigned seen);

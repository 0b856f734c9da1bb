// The control thread: serves the socket, and does the periodic work that must not hold up a flush.
// It lives only while there is a recording, or one is expected. The caller holds the control lock.
#pragma once

#include "base/failure.h"

bool server_start(struct failure *failure);
bool server_has_thread(void);
// Keeps the thread and its socket for ten seconds, or no longer.
void server_expect_start(bool is_expected);
// After the recording may have ended: answers those who wait, and removes the socket.
void server_settle(void);
// The same, whatever is still expected or owed.
void server_shut_down(void);
// A recording that starts with the program has no `recorder` beside it to pass on bad news.
void server_report_to_stderr(bool reports);
void server_after_fork(void);

// "jfr-recorder: MESSAGE" on the program's standard error.
void server_tell_user(const char *message);

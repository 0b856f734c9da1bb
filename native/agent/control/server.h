// The control thread: serves the socket, and does the periodic work that must not hold up a flush.
// It starts the writer, so the two share their descriptors. Both live only while there is a
// recording, or one is expected. The caller holds the control lock.
#pragma once

#include <stdbool.h>

// For a thread of the program. These may let go of the control lock for a moment.

// Starts the threads, which take the descriptors with them. 0, or an errno.
int server_start(void);
// Ends the threads, but not the recording, and brings the descriptors back into the program's
// table. False when the threads are stuck, and so go on.
bool server_pause(void);
// Starts or ends the threads, as the recording's state calls for.
void server_follow_recording(void);
// At exit: says what is left to say, and removes the socket. Returns without the control lock.
void server_shut_down(void);

// Keeps the thread and its socket for ten seconds, or no longer.
void server_expect_start(bool is_expected);
// After the recording may have ended: answers those who wait, and removes the socket.
void server_settle(void);
void server_after_fork(void);

// The control socket: a file in /tmp that only the process's owner and root may use.
// The caller holds the control lock, except where a comment says otherwise.
#pragma once

#include "base/descriptor.h"

#include <stddef.h>

// Does nothing when it is open, and opens it again if it was closed or removed behind our back.
// Sets errno on failure.
bool socket_open(void);
void socket_close(void);
// Wakes the control thread, if that waits for a client. For a thread of the program.
void socket_knock(void);

// Opens DESCRIPTOR_CLIENT. False when nobody is calling, or the caller may not control us.
bool socket_accept(void);
// These two need no lock. `*fd` is a descriptor that came with the request, or -1.
bool socket_receive(char *request, size_t size, int *fd);
void socket_answer_and_close(enum descriptor client, const char *reply);

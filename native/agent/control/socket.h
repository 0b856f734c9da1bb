// The control socket: a file in /tmp that only the process's owner and root may use.
// The caller holds the control lock, except where a comment says otherwise.
#pragma once

#include "base/descriptor.h"

#include <stddef.h>

// Does nothing when it is open, and opens it again if it was closed or removed behind our back.
// Sets errno on failure.
bool socket_open(void);
void socket_close(void);
// In the child of a fork, where the file is the parent's.
void socket_abandon(void);

// -1 when it is not open.
int socket_number(void);
// Closed when nobody is calling, or when the caller may not control this process.
struct descriptor socket_accept(void);

// These two need no lock. `*fd` is a descriptor that came with the request, or -1.
bool socket_receive(const struct descriptor *client, char *request, size_t size, int *fd);
void socket_answer_and_close(struct descriptor *client, const char *reply);

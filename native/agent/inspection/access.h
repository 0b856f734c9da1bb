// Lets `recorder inspect` read the process's memory where it may not use ptrace, as in a container.
//
// The control socket alone must not give that much: Yama keeps a user's processes from reading each
// other. So it takes the JVM's attach, with which the asker could run any code here anyway.
#pragma once

#include "base/failure.h"

// For Agent_OnAttach. The permission is for one request, within a few seconds.
void access_permit(void);
// Sends descriptors of /proc/self/mem and /proc/self/pagemap, both read-only, over the socket.
bool access_send(int socket, struct failure *failure);

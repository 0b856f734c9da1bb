// Carries the agent's descriptors from its own table back to the program's, so that they outlast
// its threads. Only a socket can do that. Not for use inside a hook.
#pragma once

// On the program's thread, before and after the agent's thread calls mailbox_send. A descriptor
// that does not arrive is closed.
void mailbox_open(void);
void mailbox_collect(void);

void mailbox_send(void);

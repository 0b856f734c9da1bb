// Keeps every library patched while libraries come and go. Never from an allocation hook.
//
// dlopen itself is not wrapped, since it finds RUNPATH and $ORIGIN by its caller's address. A new
// library is noticed before its constructors, at the next dlsym, or else by loader_poll.
#pragma once

#include "base/part.h"

extern const struct part loader_part;

// Patches what is new. Any thread, also one that is inside dlopen. Keeps errno.
void loader_catch_up(void);
// On the control thread. Now and then it also looks over the old libraries.
void loader_poll(void);
// Patches no more, and returns when no thread is in loader_catch_up.
void loader_freeze(void);
// The same, and restores the slots.
void loader_stop(void);

// Where the classes of each package were loaded from. Readers tell the user's code by it.
#pragma once

#include "hotspot/metadata.h"

// These two run while no walk does. Without memory, nothing is noted.
void class_sources_start(void);
void class_sources_stop(void);

// Inside a hook, for a class that is on the calling thread's stack. A package's first class takes
// about twenty system calls, and the others none.
void class_sources_note(uintptr_t klass, struct text class_name);

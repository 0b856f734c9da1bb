// The option `pools`: samples the buffers that Java's pools hand out.
//
// Rewriting a class takes a Java thread, and may open the program's jars. The agent's other threads
// have descriptors of their own, so a third one does it, which only a thread of the JVM can start.
#pragma once

#include "base/part.h"

extern const struct part pools_part;

// From Agent_OnLoad and Agent_OnAttach. It calls nothing.
void pools_meet_jvm(void *vm, bool is_starting);
// On a thread of the JVM's, ahead of a recording that the control thread will start. 0 or an errno.
int pools_stand_by(void);

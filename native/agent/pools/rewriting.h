// Has the JVM rewrite the pools' classes, and restore them. Nothing else in the agent uses JVMTI.
#pragma once

#include "jvmti/functions.h"

// While the JVM loads its agents: rewriting_begin follows by itself once Java code can run.
bool rewriting_begin_at_start_up(java_table vm);
// On a Java thread. Classes that load later are rewritten as they do.
void rewriting_begin(java_table vm, java_table jni);
// Any thread. Whether there is anything for rewriting_undo to do.
bool rewriting_end(void);
// On a Java thread.
void rewriting_undo(java_table jni);

// The agent's side of JfrRecorderPools1.java.
#pragma once

#include "jvmti/functions.h"

// Defines the class, unless that was done before. It stays for as long as the JVM does.
bool helper_define(java_table jvmti, java_table jni);

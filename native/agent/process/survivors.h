// What stays on the Java heap after each collection, read from the JVM's counters without a pause.
#pragma once

#include "base/part.h"

// Writes profiler.HeapSurvivors.
extern const struct part survivors_part;

// Writes jdk.NativeLibrary for what is loaded when a chunk begins, and for what comes later.
#pragma once

#include "base/part.h"

extern const struct part libraries_part;

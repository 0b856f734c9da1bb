// Writes jdk.NativeLibrary for what is loaded when a chunk begins, and for what comes later.
#pragma once

#include "output/source.h"

extern const struct source libraries_source;

// Writes jdk.JVMInformation once in each chunk.
#pragma once

#include "base/part.h"

extern const struct part jvm_part;

// What tells the user's Java code from that of libraries: the main jar, and classes' sources.
#pragma once

#include "base/part.h"

extern const struct part java_code_part;

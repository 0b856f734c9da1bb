// How much of the large sampled blocks is resident. A block takes memory only as it is touched,
// and some libraries touch little of what they allocate. Writer thread only.
#pragma once

#include "base/part.h"

extern const struct part touched_part;

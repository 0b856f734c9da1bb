// The events that say what was recorded, where and how. Each chunk begins with them.
#pragma once

#include "base/part.h"

extern const struct part description_part;

// The same in every file of a recording. Any thread.
const char *description_recording_id(void);

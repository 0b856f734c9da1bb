// The events that say what was recorded, where and how. Each chunk begins with them.
#pragma once

#include "output/source.h"

extern const struct source description_source;

// The same in every file of a recording. Any thread.
const char *description_recording_id(void);

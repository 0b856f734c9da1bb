// The agent's account of itself: writes profiler.Statistics and profiler.Notice.
#pragma once

#include "base/part.h"

extern const struct part statistics_part;

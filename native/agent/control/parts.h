// The parts of a recording. base/part.h has their other steps.
#pragma once

#include "base/part.h"

bool parts_start_all(const struct options *options, struct failure *failure);

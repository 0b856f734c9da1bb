// The processes that this one starts, and their descendants, as a kind of resource. Each round of
// looking at them ends with a snapshot of the container, so that the figures of both agree.
#pragma once

#include "base/part.h"

extern const struct part children_part;

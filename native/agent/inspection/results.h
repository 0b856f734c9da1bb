// Writes what `recorder inspect` has found into the recording.
#pragma once

#include "base/part.h"

// Writes profiler.HeldBlock, and the events that it is given.
extern const struct part results_part;

// For the control thread. The file has 64-bit words: a time, a count, and that many triples of a
// sampled block's address, its bytes and its holder. Whole events follow, which have no constants.
bool results_take(int fd, struct failure *failure);

// Scans the threads' registers and the live parts of their stacks, and keeps the dead parts out of
// the roots. Safe while other threads are frozen.
#pragma once

#include "reachability/roots.h"

void stacks_scan(struct roots *roots, struct other_threads others);

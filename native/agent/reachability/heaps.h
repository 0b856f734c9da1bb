// Keeps glibc's memory out of the roots, since its free chunks are full of old pointers.
// Safe while other threads are frozen.
#pragma once

#include "reachability/roots.h"

// With `holds_all_blocks` there is no other allocator, so the blocks check what was found.
void heaps_leave_out(struct roots *roots, bool holds_all_blocks);

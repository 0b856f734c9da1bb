// glibc's totals, also from the versions before 2.33, whose counts wrap at 4 GiB.
// Not for use inside a hook.
#pragma once

#include "process/allocator.h"

// `mallinfo2_address` is 0 where glibc lacks that function.
bool glibc_totals(uintptr_t mallinfo2_address, struct allocator_totals *totals);

// Turns an address of a loaded library into an interned frame.
// Any thread, within a walk. It takes a lock and reads files, so callers keep what it gives.
#pragma once

#include "constants/constants.h"
#include "elf/loaded.h"

// `address` lies inside an instruction: a return address less one. `function_start` is where
// .eh_frame says that its function begins, or 0. A function without a symbol is named after its
// start, as "0x1a2b0".
constant_ref naming_frame(const struct loaded_library *library, uintptr_t address,
                          uintptr_t function_start);
constant_ref naming_library(const struct loaded_library *library);

// While no walk runs.
void naming_forget_constants(void);
void naming_release(void);

// The JVM in this process, if there is one.
#pragma once

#include "output/source.h"

#include <stdint.h>

// Finds libjvm and reads its tables, if that has not been done. Called after stack_start and
// after each modules_refresh, under the same conditions.
void vm_discover(void);
// How many collections have begun; 0 when that is not known. A few loads: any thread, also inside
// a hook.
uint32_t vm_collection_count(void);

// Writes jdk.JVMInformation.
extern const struct source vm_source;

// What a memory cgroup is charged for, under version 1 or 2. Not for use inside a hook.
#pragma once

#include "process/cgroup.h"
#include "schema.h"

// Fills in the fields that come from the group's own files. It leaves them alone where there is no
// group, and for the root, which stands for the whole machine.
void charge_read(const struct cgroup *cgroup, struct container_memory_event *event);

// Periodic snapshots of the whole process. They are taken in `poll`, so no flush waits for one.
#pragma once

#include "base/part.h"
#include "process/cgroup.h"
#include "process/layout.h"
#include "schema.h"

// Writes profiler.AllocatorTotals, ProcessMemory, ResidentParts and MappedFolder.
extern const struct part process_part;

// These are for the thread that polls. The first is NULL where no snapshots are taken.
const struct cgroup *process_cgroup(void);
// Nothing rests while someone waits for an answer, so this may be later than the last move.
int64_t process_calm_since(int64_t moved_at);
// Takes a snapshot. NULL if that fails.
const struct process_layout *process_layout_now(void);
// Completes an event that has the fields on other processes, and has it written.
void process_take_container(struct container_memory_event *event, bool is_in_group);

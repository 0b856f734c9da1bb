// Splits the resident memory into its parts. One thread at a time, not inside a hook.
#pragma once

#include "output/buffer.h"
#include "process/allocator.h"
#include "process/layout.h"
#include "schema.h"

struct census;

// NULL without memory.
struct census *census_new(void);
void census_say_no_memory(void);
void census_free(struct census *census);

// `totals` were just read, or are NULL for an allocator without any. Leaves the event's time and
// cost alone. False when the process cannot be seen.
bool census_take(struct census *census, const struct allocator_totals *totals,
                 struct resident_parts_event *parts);
// Whether so much is newly unexplained that the next census will search the JVM for it.
bool census_suspects_jvm(const struct census *census);
// The areas and the file mappings at the last census_take.
const struct process_layout *census_layout(const struct census *census);
void census_emit_folders(const struct census *census, struct buffer *out, int64_t time);

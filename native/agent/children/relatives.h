// The other processes of this one's cgroup: which of them descend from it, and what they hold.
// For the thread that polls.
#pragma once

#include "children/inspect.h"
#include "children/spawns.h"
#include "schema.h"

enum relation {
    RELATION_UNKNOWN, // Not looked at yet.
    RELATION_GONE,
    RELATION_DESCENDANT,
    RELATION_ANCESTOR,
    RELATION_RECORDER, // One of the recorder's commands, or the shell that runs it.
    RELATION_STRANGER,
};

struct relative {
    pid_t pid;
    enum relation relation;
    struct process_facts facts;
    struct origin origin; // Retained.
    uint64_t size;
    uint64_t child_id;    // For children.c to use.
    uint8_t measurements; // It stops counting after the first few.
    bool is_listed;
    bool is_new; // A descendant that began while recording.
};

struct relatives;

// NULL without memory, or where other processes cannot be seen.
struct relatives *relatives_new(void);
void relatives_free(struct relatives *relatives);

// Lists the processes, and reads the files of a fixed number at most: the newest, and the others in
// turn. Then fills in their fields of the event, whose names last until the next call.
// False when the list was not that of `cgroup`, which this process may have left.
bool relatives_update(struct relatives *relatives, const struct cgroup *cgroup,
                      struct container_memory_event *event);

size_t relatives_count(const struct relatives *relatives);
struct relative *relatives_at(struct relatives *relatives, size_t index);

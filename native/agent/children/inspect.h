// What /proc tells of other processes. Not for use inside a hook.
#pragma once

#include "process/cgroup.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    PROCESS_NAME_SIZE = 16
};

struct process_facts {
    pid_t parent, group, session;
    int64_t started; // Since boot, rounded down to a clock tick.
    bool is_zombie;
    bool is_only_forked; // It has run no program of its own, so it shares pages with its parent.
    char name[PROCESS_NAME_SIZE];
};

// False where /proc is missing, or numbers the processes of another namespace.
bool inspect_is_possible(void);
// The clock of `started`. Any thread, also inside a hook.
int64_t inspect_now(void);
int64_t inspect_tick(void);

bool inspect_facts(pid_t pid, struct process_facts *facts);
// Zombies exist too. It is far quicker than reading a file.
bool inspect_exists(pid_t pid);
// Its resident anonymous bytes. With `only_private`, not those that another process also maps.
uint64_t inspect_size(pid_t pid, bool only_private);

typedef void process_visitor(pid_t pid, void *context);
// These have no zombies. A process of another namespace is 0 or is left out.
void inspect_group(const struct cgroup *cgroup, process_visitor *visit, void *context);
void inspect_all(process_visitor *visit, void *context);

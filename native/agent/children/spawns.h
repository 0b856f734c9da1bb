// The recent calls that started a process, with their stacks, until that process has been found.
#pragma once

#include "base/function_list.h"
#include "children/inspect.h"
#include "constants/constants.h"

// Inside hooks; all keep errno. The stack is walked before the real call, so that nothing of the
// agent's needs to run after a vfork. The ticket is 0 for a call that is not recorded.
uint32_t spawns_begin(enum function function);
// `pid` is negative for a call that failed, and 0 for one that does not tell.
void spawns_end(uint32_t ticket, pid_t pid);
// A vfork has no end. Its child tells its number when it calls exec, by one store and no lock.
void spawns_begin_vfork(void);
void spawns_before_exec(void);

// The rest is for the thread that polls.
struct origin {
    constant_ref stack, thread;
};

// Those of the call that started a child of this process. They are empty if that is in doubt, and
// last until spawns_forget.
struct origin spawns_of_child(pid_t pid, const struct process_facts *facts);
// Whether a process came just after a child, as does one that a shell leaves in the background.
bool spawns_of_orphan(pid_t pid, const struct process_facts *facts, struct origin *origin);
// Visits each known number once. `visit` may not make a system call that waits.
void spawns_for_each_new(process_visitor *visit, void *context);
bool spawns_are_waiting(void);
// Drops the calls whose processes were all there to be found at this time, by inspect_now.
void spawns_forget(int64_t looked_at);

// While no hook records.
void spawns_start(void);
void spawns_stop(void);

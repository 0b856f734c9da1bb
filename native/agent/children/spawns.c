#include "children/spawns.h"

#include "base/clock.h"
#include "base/lock.h"
#include "resources/polled.h"
#include "stack/workspace.h"

#include <sys/syscall.h>
#include <unistd.h>

// Of a call that has yet to return, such as `system`: its process has begun by then.
#define LONGEST_START (250 * MILLISECOND)
// An orphan counts as a child's if it began this soon after, and its number is nearly the same.
#define ORPHAN_DELAY (2 * SECOND)

enum {
    ORPHAN_DISTANCE = 64,
    MOST_SPAWNS = 16384,
    VFORK_SLOTS = 256,
};

struct spawn {
    struct polled polled;
    int64_t began, started_by;
    uint32_t ticket;
    pid_t pid;
    bool was_visited;
};

static struct polled_list spawns;
static uint32_t last_ticket; // Never reset, since a call may outlast its recording.

// A ticket and the number of its child. They are static, because that child may store at any time.
static _Atomic uint64_t vfork_slots[VFORK_SLOTS];
// The child of a vfork runs on its parent's thread-local storage.
static _Thread_local uint32_t vfork_ticket AGENT_TLS;
static pid_t own_pid;

static struct spawn *spawn_at(size_t index) {
    return polled_at(&spawns, index);
}

static struct spawn *with_ticket(uint32_t ticket) {
    for (size_t i = polled_count(&spawns); i > 0; i--) {
        if (spawn_at(i - 1)->ticket == ticket) {
            return spawn_at(i - 1);
        }
    }
    return NULL;
}

static void collect_vfork(size_t slot) {
    uint64_t told = atomic_exchange(&vfork_slots[slot], 0);
    struct spawn *spawn = told != 0 ? with_ticket((uint32_t)(told >> 32)) : NULL;
    if (spawn != NULL && spawn->pid == 0) {
        spawn->pid = (pid_t)(uint32_t)told;
    }
}

uint32_t spawns_begin(enum function function) {
    struct workspace_hold hold;
    if (this_thread.guard != GUARD_NONE || !workspace_enter(&hold)) {
        return 0;
    }
    struct spawn spawn = {
        .polled = {.stack = workspace_stack(&hold, function), .thread = workspace_thread(&hold)}};
    lock_acquire(LOCK_POLLED);
    if (polled_count(&spawns) < MOST_SPAWNS) {
        last_ticket = last_ticket % UINT32_MAX + 1;
        spawn.ticket = last_ticket;
        spawn.began = inspect_now();
        spawn.started_by = spawn.began + LONGEST_START;
        collect_vfork(spawn.ticket % VFORK_SLOTS);
        polled_add(&spawns, &spawn.polled);
    }
    lock_release(LOCK_POLLED);
    workspace_leave(&hold);
    return spawn.ticket;
}

void spawns_end(uint32_t ticket, pid_t pid) {
    struct workspace_hold hold;
    if (ticket == 0 || !workspace_enter(&hold)) {
        return;
    }
    int64_t now = inspect_now();
    lock_acquire(LOCK_POLLED);
    struct spawn *spawn = with_ticket(ticket);
    if (spawn != NULL) {
        spawn->pid = pid;
        spawn->started_by = now < spawn->started_by ? now : spawn->started_by;
    }
    lock_release(LOCK_POLLED);
    workspace_leave(&hold);
}

void spawns_begin_vfork(void) {
    vfork_ticket = spawns_begin(FUNCTION_vfork);
}

void spawns_before_exec(void) {
    uint32_t ticket = vfork_ticket;
    if (ticket != 0) {
        pid_t pid = (pid_t)syscall(SYS_getpid); // Before 2.25, glibc remembers its parent's.
        if (pid != own_pid) {
            atomic_store(&vfork_slots[ticket % VFORK_SLOTS],
                         (uint64_t)ticket << 32 | (uint32_t)pid);
        }
        vfork_ticket = 0;
    }
}

// The calls that may have started one process.
struct candidates {
    const struct spawn *latest;
    bool differ;
};

static void consider(struct candidates *candidates, const struct spawn *spawn) {
    candidates->differ |=
        candidates->latest != NULL && candidates->latest->polled.stack != spawn->polled.stack;
    candidates->latest = spawn;
}

static struct origin origin_of(struct candidates candidates) {
    if (candidates.latest == NULL || candidates.differ) {
        return (struct origin){0};
    }
    return (struct origin){candidates.latest->polled.stack, candidates.latest->polled.thread};
}

struct origin spawns_of_child(pid_t pid, const struct process_facts *facts) {
    int64_t latest_start = facts->started + inspect_tick();
    struct candidates by_number = {0};
    struct candidates by_time = {0};
    lock_acquire(LOCK_POLLED);
    for (size_t i = 0; i < polled_count(&spawns); i++) {
        const struct spawn *spawn = spawn_at(i);
        if (spawn->pid == pid) {
            by_number.latest = spawn;
        } else if (spawn->pid == 0 && spawn->began < latest_start &&
                   facts->started <= spawn->started_by) {
            consider(&by_time, spawn);
        }
    }
    struct origin origin = origin_of(by_number.latest != NULL ? by_number : by_time);
    lock_release(LOCK_POLLED);
    return origin;
}

bool spawns_of_orphan(pid_t pid, const struct process_facts *facts, struct origin *origin) {
    int64_t latest_start = facts->started + inspect_tick();
    struct candidates candidates = {0};
    lock_acquire(LOCK_POLLED);
    for (size_t i = 0; i < polled_count(&spawns) && spawn_at(i)->began < latest_start; i++) {
        const struct spawn *spawn = spawn_at(i);
        bool is_near = spawn->pid > 0 && pid > spawn->pid && pid - spawn->pid < ORPHAN_DISTANCE &&
                       facts->started < spawn->began + ORPHAN_DELAY;
        if (is_near || (spawn->pid == 0 && facts->started <= spawn->started_by)) {
            consider(&candidates, spawn);
        }
    }
    *origin = origin_of(candidates);
    lock_release(LOCK_POLLED);
    return candidates.latest != NULL;
}

void spawns_for_each_new(process_visitor *visit, void *context) {
    lock_acquire(LOCK_POLLED);
    for (size_t slot = 0; slot < VFORK_SLOTS; slot++) {
        collect_vfork(slot);
    }
    for (size_t i = 0; i < polled_count(&spawns); i++) {
        struct spawn *spawn = spawn_at(i);
        if (spawn->pid > 0 && !spawn->was_visited) {
            spawn->was_visited = true;
            visit(spawn->pid, context);
        }
    }
    lock_release(LOCK_POLLED);
}

bool spawns_are_waiting(void) {
    lock_acquire(LOCK_POLLED);
    bool has_any = polled_count(&spawns) > 0;
    lock_release(LOCK_POLLED);
    return has_any;
}

void spawns_forget(int64_t looked_at) {
    lock_acquire(LOCK_POLLED);
    for (size_t i = 0; i < polled_count(&spawns); i++) {
        spawn_at(i)->polled.ended_at = spawn_at(i)->began + ORPHAN_DELAY < looked_at;
    }
    polled_end_flush(&spawns);
    lock_release(LOCK_POLLED);
}

void spawns_start(void) {
    own_pid = getpid();
    spawns = (struct polled_list){.item_size = sizeof(struct spawn)}; // A fork leaves its parent's.
}

void spawns_stop(void) {
    polled_clear(&spawns);
}

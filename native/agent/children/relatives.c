#include "children/relatives.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/notice.h"
#include "process/pace.h"

#include <string.h>
#include <unistd.h>

// A round looks at new processes for the first of these times, and at known ones for the second.
#define TIME_FOR_NEW (8 * MILLISECOND)
#define TIME_FOR_KNOWN (2 * MILLISECOND)
// Most children have ended by then, and the others have started their program.
#define AGE_WHEN_MEASURED (200 * MILLISECOND)

enum {
    MOST_RELATIVES = 16384,
    INDEX_SIZE = 2 * MOST_RELATIVES,
    MOST_ANCESTORS = 32,
    DEEPEST_CHAIN = 32,
    EARLY_MEASUREMENTS = 3, // A process grows most as it starts.
    MOST_STRANGERS_MEASURED = 64,
};

struct relatives {
    pid_t self;
    struct process_facts own;
    pid_t ancestors[MOST_ANCESTORS];
    int64_t began;

    // Of one round.
    int64_t now;
    size_t unnamed; // Those of other namespaces, and those that there was no room for.
    size_t strangers;
    bool lists_self;

    size_t count, next_turn;
    uint16_t index[INDEX_SIZE]; // A hash table by number. It holds a place in `all`, from 1.
    struct relative all[MOST_RELATIVES];
};

struct relatives *relatives_new(void) {
    struct relatives *relatives = inspect_is_possible() ? memory_map(sizeof *relatives) : NULL;
    if (relatives != NULL) {
        relatives->self = getpid();
        relatives->began = inspect_now() - clock_ticks() - inspect_tick();
        inspect_facts(relatives->self, &relatives->own);
        struct process_facts facts = relatives->own;
        for (size_t i = 0; i < MOST_ANCESTORS && facts.parent > 0; i++) {
            relatives->ancestors[i] = facts.parent;
            facts.parent = inspect_facts(facts.parent, &facts) ? facts.parent : 0;
        }
    }
    return relatives;
}

void relatives_free(struct relatives *relatives) {
    memory_unmap(relatives);
}

size_t relatives_count(const struct relatives *relatives) {
    return relatives->count;
}

struct relative *relatives_at(struct relatives *relatives, size_t index) {
    return &relatives->all[index];
}

static uint16_t *slot_of(struct relatives *relatives, pid_t pid) {
    size_t at = ((uint32_t)pid * UINT32_C(2654435761) >> 16) % INDEX_SIZE;
    while (relatives->index[at] != 0 && relatives->all[relatives->index[at] - 1].pid != pid) {
        at = (at + 1) % INDEX_SIZE;
    }
    return &relatives->index[at];
}

static struct relative *find(struct relatives *relatives, pid_t pid) {
    uint16_t place = *slot_of(relatives, pid);
    return place != 0 ? &relatives->all[place - 1] : NULL;
}

static struct relative *find_or_add(struct relatives *relatives, pid_t pid) {
    uint16_t *slot = slot_of(relatives, pid);
    if (*slot == 0 && relatives->count < MOST_RELATIVES) {
        relatives->all[relatives->count] = (struct relative){.pid = pid};
        *slot = (uint16_t)++relatives->count;
    }
    return find(relatives, pid);
}

static void take_listed(pid_t pid, void *context) {
    struct relatives *relatives = context;
    if (pid == relatives->self) {
        relatives->lists_self = true;
        return;
    }
    struct relative *relative = pid > 0 ? find_or_add(relatives, pid) : NULL;
    if (relative != NULL) {
        relative->is_listed = true;
    } else {
        relatives->unnamed++;
    }
}

// It may have ended before any list had it, and be a zombie.
static void take_spawned(pid_t pid, void *context) {
    find_or_add(context, pid);
}

static bool list(struct relatives *relatives, const struct cgroup *cgroup) {
    for (size_t i = 0; i < relatives->count; i++) {
        relatives->all[i].is_listed = false;
    }
    relatives->unnamed = 0;
    relatives->lists_self = false;
    inspect_group(cgroup, take_listed, relatives);
    bool is_in_group = relatives->lists_self;
    // The first process of a namespace inherits its zombies, which only /proc lists.
    if (!is_in_group || relatives->self == 1) {
        inspect_all(take_listed, relatives);
    }
    spawns_for_each_new(take_spawned, relatives);
    for (struct relative *each = relatives->all; each < relatives->all + relatives->count; each++) {
        bool may_be_ours =
            each->relation == RELATION_UNKNOWN || each->relation == RELATION_DESCENDANT;
        if (!each->is_listed && !(may_be_ours && inspect_exists(each->pid))) {
            each->relation = RELATION_GONE;
        }
    }
    if (relatives->count == MOST_RELATIVES) {
        notice_raise("too-many-processes",
                     "The recorder follows %d processes at most, so children may hold more than "
                     "is shown.",
                     MOST_RELATIVES);
    }
    return is_in_group;
}

static bool is_ancestor(const struct relatives *relatives, pid_t pid) {
    for (size_t i = 0; i < MOST_ANCESTORS && relatives->ancestors[i] != 0; i++) {
        if (relatives->ancestors[i] == pid) {
            return true;
        }
    }
    return false;
}

// An orphan goes to init, or to an ancestor that has asked for orphans. It keeps its process group,
// unless it has left its new parent's session as a daemon does.
static bool may_be_orphan(const struct relatives *relatives, const struct process_facts *facts) {
    bool is_adopted = facts->parent == 1 || (facts->parent != relatives->own.parent &&
                                             is_ancestor(relatives, facts->parent));
    return is_adopted &&
           (facts->group == relatives->own.group || facts->session != relatives->own.session);
}

static bool is_recorder(const struct process_facts *facts) {
    return strcmp(facts->name, "recorder") == 0 || strcmp(facts->name, "jfr-read") == 0;
}

// Its facts have been read, and its parent has been classified.
static void classify(struct relatives *relatives, struct relative *relative) {
    const struct process_facts *facts = &relative->facts;
    struct relative *parent = find(relatives, facts->parent);
    relative->relation = RELATION_DESCENDANT;
    if (facts->parent == relatives->self) {
        relative->origin = spawns_of_child(relative->pid, facts);
    } else if (parent != NULL && parent->relation == RELATION_DESCENDANT) {
        relative->origin = parent->origin;
    } else if (is_recorder(facts)) {
        relative->relation = RELATION_RECORDER;
        if (parent != NULL && parent->relation == RELATION_STRANGER && parent->pid != 1) {
            parent->relation = RELATION_RECORDER;
        }
    } else if (is_ancestor(relatives, relative->pid)) {
        relative->relation = RELATION_ANCESTOR;
    } else if (!may_be_orphan(relatives, facts) ||
               !spawns_of_orphan(relative->pid, facts, &relative->origin)) {
        relative->relation = RELATION_STRANGER;
    }
    relative->is_new =
        relative->relation == RELATION_DESCENDANT && facts->started >= relatives->began;
    constants_retain(relative->origin.stack);
    constants_retain(relative->origin.thread);
}

// Numbers wrap around, so a list may have a child before its parent.
static void classify_with_parents(struct relatives *relatives, struct relative *relative) {
    struct relative *chain[DEEPEST_CHAIN];
    size_t length = 0;
    while (relative != NULL && relative->relation == RELATION_UNKNOWN && length < DEEPEST_CHAIN) {
        relative->relation = RELATION_GONE;
        if (inspect_facts(relative->pid, &relative->facts)) {
            chain[length++] = relative;
            relative = find(relatives, relative->facts.parent);
        }
    }
    while (length > 0) {
        classify(relatives, chain[--length]);
    }
}

static bool is_to_be_measured(const struct relatives *relatives, const struct relative *relative) {
    bool is_of_interest = relative->relation == RELATION_DESCENDANT ||
                          (relative->relation > RELATION_DESCENDANT &&
                           relatives->strangers <= MOST_STRANGERS_MEASURED);
    return is_of_interest && relatives->now - relative->facts.started >= AGE_WHEN_MEASURED;
}

static void measure(struct relative *relative) {
    struct process_facts facts;
    // A number may have been used again. One that lives and is not listed has left the cgroup.
    if (!inspect_facts(relative->pid, &facts) || facts.started != relative->facts.started ||
        (!relative->is_listed && !facts.is_zombie && relative->measurements > 0)) {
        relative->relation = RELATION_GONE;
        return;
    }
    relative->facts = facts;
    // Pages that a fork left shared count once, with the process that had them first.
    relative->size = relative->is_listed ? inspect_size(relative->pid, facts.is_only_forked) : 0;
    relative->measurements += relative->measurements < EARLY_MEASUREMENTS;
}

// False if the time did not suffice.
static bool look_at_new(struct relatives *relatives) {
    int64_t until = thread_cpu_time() + TIME_FOR_NEW;
    for (struct relative *each = relatives->all; each < relatives->all + relatives->count; each++) {
        if (each->relation != RELATION_UNKNOWN &&
            (each->measurements > 0 || !is_to_be_measured(relatives, each))) {
            continue;
        }
        if (thread_cpu_time() > until) {
            return false;
        }
        classify_with_parents(relatives, each);
        if (is_to_be_measured(relatives, each)) {
            measure(each);
        }
    }
    return true;
}

// Half of the time may go to those that are starting or ending. The others take turns.
static void look_at_known(struct relatives *relatives, size_t known) {
    int64_t until = thread_cpu_time() + TIME_FOR_KNOWN;
    for (size_t i = known; i > 0; i--) {
        struct relative *each = &relatives->all[i - 1];
        bool has_ended = !each->is_listed && !each->facts.is_zombie;
        if ((each->measurements < EARLY_MEASUREMENTS || has_ended) &&
            is_to_be_measured(relatives, each)) {
            measure(each);
            if (thread_cpu_time() > until - TIME_FOR_KNOWN / 2) {
                break;
            }
        }
    }
    for (size_t turns = 0; turns < known; turns++) {
        relatives->next_turn = (relatives->next_turn + 1) % known;
        struct relative *each = &relatives->all[relatives->next_turn];
        if (is_to_be_measured(relatives, each)) {
            measure(each);
            if (thread_cpu_time() > until) {
                break;
            }
        }
    }
}

static void drop_gone(struct relatives *relatives) {
    size_t kept = 0;
    for (size_t i = 0; i < relatives->count; i++) {
        const struct relative *each = &relatives->all[i];
        if (each->relation == RELATION_GONE) {
            constants_release(each->origin.stack);
            constants_release(each->origin.thread);
        } else {
            relatives->all[kept++] = *each;
        }
    }
    if (kept < relatives->count) {
        relatives->count = kept;
        memset(relatives->index, 0, sizeof relatives->index);
        for (size_t i = 0; i < kept; i++) {
            *slot_of(relatives, relatives->all[i].pid) = (uint16_t)(i + 1);
        }
    }
}

static const struct relative *larger(const struct relative *a, const struct relative *b) {
    return a == NULL || b->size > a->size ? b : a;
}

static void add_up(struct relatives *relatives, struct container_memory_event *event) {
    const struct relative *largest_child = NULL;
    const struct relative *largest_other = NULL;
    relatives->strangers = relatives->unnamed;
    for (struct relative *each = relatives->all; each < relatives->all + relatives->count; each++) {
        if (each->relation == RELATION_DESCENDANT && each->measurements > 0) {
            event->children += (int64_t)each->size;
            event->child_count++;
            event->zombie_count += each->facts.is_zombie;
            largest_child = larger(largest_child, each);
        } else if (each->relation == RELATION_RECORDER) {
            event->recorders += (int64_t)each->size;
        } else if (each->relation == RELATION_ANCESTOR || each->relation == RELATION_STRANGER) {
            event->others += (int64_t)each->size;
            relatives->strangers += each->relation == RELATION_STRANGER;
            largest_other = larger(largest_other, each);
        }
    }
    event->stranger_count = (int64_t)relatives->strangers;
    event->largest_child = largest_child != NULL ? largest_child->facts.name : "";
    event->largest_other = largest_other != NULL ? largest_other->facts.name : "";
}

bool relatives_update(struct relatives *relatives, const struct cgroup *cgroup,
                      struct container_memory_event *event) {
    relatives->now = inspect_now();
    size_t known = relatives->count;
    bool is_in_group = list(relatives, cgroup);
    event->is_complete = look_at_new(relatives);
    if (event->is_complete) {
        spawns_forget(relatives->now);
    }
    look_at_known(relatives, known);
    drop_gone(relatives);
    add_up(relatives, event);
    return is_in_group;
}

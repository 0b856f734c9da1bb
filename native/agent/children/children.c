#include "children/children.h"

#include "base/lock.h"
#include "base/memory.h"
#include "children/relatives.h"
#include "children/spawns.h"
#include "output/pool.h"
#include "process/calm.h"
#include "process/process.h"
#include "resources/polled.h"

enum {
    LOOKING_PARTS = 500, // Of one core.
    CHANGE_PARTS = 32,   // A size is written again once it is off by more than one such part.
};

struct child {
    struct polled polled;
    int64_t first_seen, changed_at;
    uint64_t size;
    pid_t pid;
    bool is_zombie, is_there, is_written, has_changed;
    char name[PROCESS_NAME_SIZE];
};

// Shared with the writer, under LOCK_POLLED.
static struct polled_list children;

// Of the thread that polls.
static struct relatives *relatives;
static struct pace pace;
static struct watched_total beyond_process;
static int64_t moved_at;

static struct child *child_at(size_t index) {
    return polled_at(&children, index);
}

static struct child *with_id(uint64_t id) {
    size_t low = 0;
    for (size_t high = polled_count(&children); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (child_at(middle)->polled.id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < polled_count(&children) && child_at(low)->polled.id == id ? child_at(low) : NULL;
}

static void publish(struct relative *relative, int64_t now) {
    if (relative->child_id == 0) {
        struct child added = {
            .polled = {.stack = relative->origin.stack, .thread = relative->origin.thread},
            .first_seen = now,
            .pid = relative->pid,
        };
        relative->child_id = children.last_id + 1;
        polled_add(&children, &added.polled);
        relative->child_id = relative->child_id == children.last_id ? relative->child_id : 0;
    }
    struct child *child = with_id(relative->child_id);
    if (child == NULL) {
        return;
    }
    child->is_there = true;
    uint64_t size = relative->size > 0 ? relative->size : memory_page_size();
    uint64_t change = size > child->size ? size - child->size : child->size - size;
    if (change > child->size / CHANGE_PARTS || child->is_zombie != relative->facts.is_zombie ||
        strcmp(child->name, relative->facts.name) != 0) {
        child->size = size;
        child->is_zombie = relative->facts.is_zombie;
        memcpy(child->name, relative->facts.name, sizeof child->name);
        child->has_changed = true;
        child->changed_at = now;
    }
}

static void publish_all(void) {
    lock_acquire(LOCK_POLLED);
    int64_t now = clock_ticks();
    for (size_t i = 0; i < relatives_count(relatives); i++) {
        struct relative *relative = relatives_at(relatives, i);
        if (relative->is_new && relative->measurements > 0) {
            publish(relative, now);
        }
    }
    for (size_t i = 0; i < polled_count(&children); i++) {
        struct child *child = child_at(i);
        if (!child->is_there && child->polled.ended_at == 0) {
            child->polled.ended_at = now;
        }
        child->is_there = false;
    }
    lock_release(LOCK_POLLED);
}

static void poll_children(bool last) {
    int64_t now = clock_ticks();
    int64_t gap = calm_census_gap(now);
    const struct cgroup *cgroup = process_cgroup();
    moved_at = spawns_are_waiting() ? now : moved_at;
    bool is_due =
        last || pace.last_run == 0 || calm_is_due(&pace, now, gap, process_calm_since(moved_at));
    if (relatives == NULL || cgroup == NULL || !is_due) {
        return;
    }
    int64_t began = thread_cpu_time();
    struct container_memory_event event = {.start_time = now};
    bool is_in_group = relatives_update(relatives, cgroup, &event);
    process_take_container(&event, is_in_group);
    publish_all();
    int64_t bytes = event.shared_memory + event.kernel + event.children;
    if (total_has_moved(&beyond_process, bytes, bytes + event.own_anonymous) ||
        !event.is_complete) {
        moved_at = now;
    }
    pace_charge(&pace, now, thread_cpu_time() - began, LOOKING_PARTS);
}

static void write_child(struct buffer *out, const struct child *child, int64_t time) {
    emit_child(out, &(struct child_event){
                        .start_time = time,
                        .event_thread = pool_key(child->polled.thread),
                        .stack_trace = pool_key(child->polled.stack),
                        .id = (int64_t)child->polled.id,
                        .pid = child->pid,
                        .size = (int64_t)child->size,
                        .name = child->name,
                        .is_zombie = child->is_zombie,
                        .is_repeated = child->is_written,
                        .allocation_time = child->first_seen,
                    });
}

static void carry_over(struct buffer *out) {
    lock_acquire(LOCK_POLLED);
    for (size_t i = 0; i < polled_count(&children); i++) {
        if (child_at(i)->is_written) {
            write_child(out, child_at(i), children.flushed_at);
        }
    }
    lock_release(LOCK_POLLED);
}

static void flush(struct buffer *out, bool last) {
    (void)last;
    lock_acquire(LOCK_POLLED);
    for (size_t i = 0; i < polled_count(&children); i++) {
        struct child *child = child_at(i);
        if (child->has_changed) {
            write_child(out, child, child->is_written ? child->changed_at : child->first_seen);
            child->is_written = true;
            child->has_changed = false;
        }
        if (child->polled.ended_at != 0) {
            emit_child_ended(out, &(struct child_ended_event){child->polled.ended_at,
                                                              (int64_t)child->polled.id});
        }
    }
    polled_end_flush(&children);
    lock_release(LOCK_POLLED);
}

static bool start(const struct options *options, struct failure *failure) {
    (void)options;
    (void)failure;
    children = (struct polled_list){.item_size = sizeof(struct child)};
    pace = (struct pace){0};
    beyond_process = (struct watched_total){0};
    moved_at = 0;
    spawns_start();
    relatives = relatives_new();
    return true;
}

static void stop(void) {
    relatives_free(relatives);
    relatives = NULL;
    spawns_stop();
    polled_clear(&children);
}

const struct part children_part = {
    .start = start, .poll = poll_children, .carry_over = carry_over, .flush = flush, .stop = stop};

#include "process/process.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/memory.h"
#include "functions/functions.h"
#include "options/options.h"
#include "output/writer.h"
#include "process/allocator.h"
#include "process/calm.h"
#include "process/census.h"
#include "process/cgroup.h"
#include "process/charge.h"
#include "process/counters.h"
#include "process/jdk_events.h"
#include "process/lines.h"
#include "process/milestones.h"
#include "process/tmpfs.h"

// Of one core, the totals may take 0.1% and the census 0.2%. Under nativemem=auto someone waits for
// an answer, which needs many points soon, so for its first minutes they may take five times that.
enum {
    TOTALS_PARTS = 1000,
    CENSUS_PARTS = 500,
    HURRY = 5
};
#define HURRIED (300 * SECOND)

#define FIRST_SEARCH_COST (20 * MILLISECOND)
#define LIMIT_PERIOD (10 * SECOND)
#define LONGEST_FOLDER_PERIOD (60 * SECOND)

struct watcher {
    // Of the thread that polls.
    struct census *census;
    struct cgroup cgroup;
    struct tmpfs_mounts mounts;
    struct allocator_totals totals;
    struct snapshot latest;
    struct pace totals_pace, census_pace;
    struct watched_total rss, in_use;
    int64_t moved_at;
    bool spares_glibc;
    int64_t next_limit, next_folders, cost, hurried_until;

    // Shared with the writer, under LOCK_SNAPSHOTS.
    struct buffer unwritten;
    struct milestones milestones;
};

static struct watcher *watcher;

static int64_t parts_now(int64_t usual) {
    return clock_ticks() < watcher->hurried_until ? usual / HURRY : usual;
}

static void watch(struct watched_total *total, int64_t bytes) {
    if (total_has_moved(total, bytes, watcher->latest.counters.rss)) {
        watcher->moved_at = clock_ticks();
    }
}

int64_t process_calm_since(int64_t moved_at) {
    return watcher != NULL && watcher->hurried_until > moved_at ? watcher->hurried_until : moved_at;
}

static void take_totals(void) {
    struct snapshot *latest = &watcher->latest;
    int64_t began = thread_cpu_time();
    bool is_spared = watcher->spares_glibc && allocator_arenas().main != 0;
    latest->has_totals = !is_spared && allocator_totals(&watcher->totals);
    latest->totals = (struct allocator_totals_event){
        .start_time = clock_ticks(),
        .in_use = (int64_t)watcher->totals.in_use,
        .retained = (int64_t)watcher->totals.retained,
    };
    pace_charge(&watcher->totals_pace, latest->totals.start_time, thread_cpu_time() - began,
                parts_now(TOTALS_PARTS));
    if (latest->has_totals) {
        watch(&watcher->in_use, latest->totals.in_use);
        lock_acquire(LOCK_SNAPSHOTS);
        emit_allocator_totals(&watcher->unwritten, &latest->totals);
        lock_release(LOCK_SNAPSHOTS);
    }
}

static void take_machine_memory(char *line, void *context) {
    parse_labelled(line, "MemTotal:", context);
}

static void take_counters(int64_t now) {
    struct process_memory_event *event = &watcher->latest.counters;
    event->start_time = now;
    if (now >= watcher->next_limit) {
        uint64_t machine_memory = 0;
        lines_read("/proc/meminfo", take_machine_memory, &machine_memory);
        event->machine_memory = (int64_t)machine_memory;
        event->limit = (int64_t)cgroup_limit(&watcher->cgroup);
        watcher->next_limit = now + LIMIT_PERIOD;
    }
    struct counters counters;
    if (counters_read(&counters)) {
        event->rss = (int64_t)counters.rss;
        watch(&watcher->rss, event->rss);
        event->swap = (int64_t)counters.swap;
        event->threads = (int64_t)counters.threads;
        struct jdk_events for_jmc = jdk_events_take(&counters, now);
        lock_acquire(LOCK_SNAPSHOTS);
        emit_process_memory(&watcher->unwritten, event);
        jdk_events_emit(&for_jmc, &watcher->unwritten);
        lock_release(LOCK_SNAPSHOTS);
    }
}

static void take_census(int64_t now, bool last) {
    struct snapshot *latest = &watcher->latest;
    bool first = watcher->census_pace.last_run == 0;
    int64_t began = thread_cpu_time();
    const struct allocator_totals *totals = latest->has_totals ? &watcher->totals : NULL;
    latest->has_parts =
        watcher->census != NULL && census_take(watcher->census, totals, &latest->parts);
    if (last && latest->has_parts && census_suspects_jvm(watcher->census)) {
        latest->has_parts = census_take(watcher->census, totals, &latest->parts);
    }
    int64_t cost = thread_cpu_time() - began;
    // The first has to search the JVM, which says little about the cost of the next.
    int64_t excused = cost < FIRST_SEARCH_COST ? cost : FIRST_SEARCH_COST;
    pace_charge(&watcher->census_pace, now, first ? cost - excused : cost, parts_now(CENSUS_PARTS));
    latest->parts.start_time = now;
    latest->parts.snapshot_cost = watcher->cost + cost;

    lock_acquire(LOCK_SNAPSHOTS);
    milestones_add(&watcher->milestones, latest);
    if (latest->has_parts) {
        emit_resident_parts(&watcher->unwritten, &latest->parts);
        if (last || now >= watcher->next_folders) {
            census_emit_folders(watcher->census, &watcher->unwritten, now);
            watcher->next_folders =
                now + (now / 2 < LONGEST_FOLDER_PERIOD ? now / 2 : LONGEST_FOLDER_PERIOD);
        }
    }
    lock_release(LOCK_SNAPSHOTS);
}

const struct cgroup *process_cgroup(void) {
    return watcher != NULL ? &watcher->cgroup : NULL;
}

void process_take_container(struct container_memory_event *event, bool is_in_group) {
    struct counters own;
    if (is_in_group && counters_read(&own)) {
        charge_read(&watcher->cgroup, event);
        event->own_anonymous = (int64_t)own.anonymous;
        event->own_shared = (int64_t)(own.rss - own.anonymous - own.page_cache);
        event->recording_size = (int64_t)writer_file_bytes();
    }
    if (event->cgroup_version != 0) {
        event->tmpfs = tmpfs_fastest(&watcher->mounts, &event->tmpfs_gain);
    }
    lock_acquire(LOCK_SNAPSHOTS);
    emit_container_memory(&watcher->unwritten, event);
    lock_release(LOCK_SNAPSHOTS);
    struct snapshot *latest = &watcher->latest;
    latest->has_container = true;
    latest->container = *event;
    latest->container.largest_child = latest->container.largest_other = ""; // They do not last.
}

static void poll_process(bool last) {
    if (watcher == NULL) {
        return;
    }
    int64_t now = clock_ticks();
    // A little under the round figures, since polls do not come exactly on time.
    int64_t totals_gap = (now < CALM_YOUNG ? 90 : 450) * MILLISECOND;
    int64_t census_gap = calm_census_gap(now);
    // A census is only as good as its totals are fresh, so it waits for them.
    bool first = watcher->census_pace.last_run == 0;
    int64_t moved_at = process_calm_since(watcher->moved_at);
    bool totals_due = last || calm_is_due(&watcher->totals_pace, now, totals_gap, moved_at);
    bool census_due =
        last || first || calm_is_due(&watcher->census_pace, now, census_gap, moved_at);
    census_due &= totals_due || first;
    bool counters_due = census_due || now - watcher->latest.counters.start_time >= NEARLY_A_SECOND;
    if (!totals_due && !counters_due) {
        return;
    }
    int64_t began = thread_cpu_time();
    if (totals_due) {
        take_totals();
    }
    if (counters_due) {
        take_counters(now);
    }
    int64_t cost_before = watcher->cost;
    if (census_due) {
        watcher->cost += thread_cpu_time() - began;
        take_census(now, last);
    }
    watcher->cost = cost_before + thread_cpu_time() - began;
}

static bool is_restless(void) {
    int64_t moved_at = process_calm_since(watcher != NULL ? watcher->moved_at : 0);
    return calm_rest(clock_ticks(), moved_at) < SECOND;
}

const struct process_layout *process_layout_now(void) {
    poll_process(true);
    return watcher != NULL && watcher->latest.has_parts ? census_layout(watcher->census) : NULL;
}

static bool start(const struct options *options, struct failure *failure) {
    (void)failure;
    watcher = memory_map(sizeof *watcher);
    if (watcher != NULL) {
        watcher->hurried_until = options->is_interval_auto ? HURRIED : 0;
        watcher->spares_glibc = options->nomallinfo;
        allocator_identify(real_functions[FUNCTION_malloc]);
        watcher->census = census_new();
        cgroup_find(&watcher->cgroup, "/proc/self/cgroup", "/proc/self/mountinfo");
        take_totals();
        take_counters(clock_ticks());
        milestones_add(&watcher->milestones, &watcher->latest);
    }
    if (watcher == NULL || watcher->census == NULL) {
        census_say_no_memory();
    }
    return true;
}

static void carry_over(struct buffer *out) {
    if (watcher != NULL) {
        lock_acquire(LOCK_SNAPSHOTS);
        milestones_emit(&watcher->milestones, out);
        lock_release(LOCK_SNAPSHOTS);
    }
}

static void flush(struct buffer *out, bool last) {
    (void)last;
    if (watcher != NULL) {
        lock_acquire(LOCK_SNAPSHOTS);
        if (watcher->unwritten.overflowed) {
            buffer_free(&watcher->unwritten);
        }
        buffer_bytes(out, watcher->unwritten.bytes, watcher->unwritten.size);
        watcher->unwritten.size = 0;
        lock_release(LOCK_SNAPSHOTS);
    }
}

static void stop(void) {
    if (watcher != NULL) {
        census_free(watcher->census);
        buffer_free(&watcher->unwritten);
        memory_unmap(watcher);
        watcher = NULL;
    }
}

const struct part process_part = {
    .start = start,
    .poll = poll_process,
    .is_restless = is_restless,
    .carry_over = carry_over,
    .flush = flush,
    .stop = stop,
};

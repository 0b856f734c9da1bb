#include "threads/threads.h"

#include "base/file.h"
#include "base/lock.h"
#include "base/memory.h"
#include "base/probe.h"
#include "hotspot/hotspot.h"
#include "libc/thread_descriptor.h"
#include "output/pool.h"
#include "process/pace.h"
#include "process/pages.h"
#include "resources/polled.h"
#include "schema.h"
#include "stack/workspace.h"

#include <errno.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

// By then a thread has its name, and has usually been as deep as it goes.
#define AGE_WHEN_MEASURED (200 * MILLISECOND)
#define LEAST_PERIOD (200 * MILLISECOND)

enum {
    NAME_SIZE = 80,
    LOOKING_PARTS = 2000, // Of one core.
};

struct started_thread {
    struct polled polled;
    uintptr_t descriptor, vm_thread;
    int64_t started_at, measured_at;
    uint64_t resident;
    int32_t os_id;
    bool is_written;
    char name[NAME_SIZE];
};

static struct polled_list threads = {.item_size = sizeof(struct started_thread)};

// Of the thread that polls.
static struct looking {
    struct polled_list copies;
    struct pace pace;
    struct pages pages;
} *looking;

void threads_started(const pthread_t *handle, uintptr_t routine, uintptr_t argument) {
    struct workspace_hold hold;
    if (!workspace_enter(&hold)) {
        return;
    }
    bool is_jvms = vm_contains(routine);
    struct started_thread thread = {.vm_thread = is_jvms ? argument : 0};
    // The new thread may already have freed the handle, or ended.
    bool lives = probe_read(&thread.descriptor, (uintptr_t)handle, sizeof thread.descriptor) &&
                 (thread.os_id = thread_id_described_at(thread.descriptor)) > 0;
    // The JVM's compilers and collectors have a fixed most of threads.
    if (looking != NULL && lives && (!is_jvms || vm_is_called_from_java())) {
        thread.polled.thread = workspace_thread(&hold);
        thread.polled.stack = workspace_stack(&hold, FUNCTION_pthread_create);
        thread.started_at = clock_ticks();
        lock_acquire(LOCK_POLLED);
        polled_add(&threads, &thread.polled);
        lock_release(LOCK_POLLED);
    }
    workspace_leave(&hold);
}

static void read_name(struct started_thread *thread) {
    if (!thread->vm_thread || !java_thread_name(thread->vm_thread, thread->name, NAME_SIZE)) {
        char path[64];
        (void)snprintf(path, sizeof path, "/proc/self/task/%d/comm", thread->os_id);
        file_read_text(path, thread->name, NAME_SIZE);
        thread->name[strcspn(thread->name, "\n")] = '\0';
    }
}

static void measure(struct started_thread *thread, struct pages *pages) {
    size_t page = memory_page_size();
    struct span stack = thread_stack_described_at(thread->descriptor);
    uint64_t resident = pages_resident(pages, stack.start, (stack.end + page - 1) & -page);
    thread->resident = resident > page ? resident : page; // Its descriptor's, if no more is known.
    read_name(thread);
}

static void look_at_copies(int64_t now, bool at_all) {
    pid_t process = getpid();
    bool has_pages = false;
    for (size_t i = 0; i < polled_count(&looking->copies); i++) {
        struct started_thread *thread = polled_at(&looking->copies, i);
        bool is_due = thread->resident == 0 && now - thread->started_at >= AGE_WHEN_MEASURED;
        if ((is_due || at_all) && syscall(SYS_tgkill, process, thread->os_id, 0) != 0 &&
            errno == ESRCH) {
            thread->polled.ended_at = now;
        } else if (is_due) {
            if (!has_pages) {
                pages_open(&looking->pages);
                has_pages = true;
            }
            measure(thread, &looking->pages);
        }
    }
    if (has_pages) {
        pages_close(&looking->pages);
    }
}

// Copies those that are new, or all. Looking takes system calls, which no hook should wait for.
static void take_copies(bool of_all) {
    looking->copies.items.size = 0;
    looking->copies.items.overflowed = false;
    lock_acquire(LOCK_POLLED);
    size_t first = of_all ? 0 : polled_count(&threads);
    while (first > 0 && ((struct started_thread *)polled_at(&threads, first - 1))->resident == 0) {
        first--;
    }
    if (first < polled_count(&threads)) {
        buffer_bytes(&looking->copies.items, polled_at(&threads, first),
                     threads.items.size - first * threads.item_size);
    }
    lock_release(LOCK_POLLED);
}

static void update(struct started_thread *thread, const struct started_thread *copy, int64_t now) {
    if (copy->polled.ended_at != 0 && thread->polled.ended_at == 0) {
        thread->polled.ended_at = now;
    } else if (copy->resident != 0 && thread->resident == 0) {
        thread->resident = copy->resident;
        thread->measured_at = now;
        memcpy(thread->name, copy->name, NAME_SIZE);
    }
}

// Meanwhile hooks may have added threads, and the writer dropped some.
static void put_copies_back(void) {
    lock_acquire(LOCK_POLLED);
    int64_t now = clock_ticks();
    size_t left = polled_count(&looking->copies);
    for (size_t i = polled_count(&threads); i > 0 && left > 0;) {
        struct started_thread *thread = polled_at(&threads, i - 1);
        const struct started_thread *copy = polled_at(&looking->copies, left - 1);
        if (thread->polled.id == copy->polled.id) {
            update(thread, copy, now);
        }
        i -= thread->polled.id >= copy->polled.id;
        left -= thread->polled.id <= copy->polled.id;
    }
    lock_release(LOCK_POLLED);
}

static void poll_threads(bool last) {
    if (looking == NULL) {
        return;
    }
    int64_t now = clock_ticks();
    bool at_all = last || pace_is_due(&looking->pace, now, LEAST_PERIOD);
    take_copies(at_all);
    size_t count = polled_count(&looking->copies);
    if (count > 0) {
        look_at_copies(now, at_all);
        put_copies_back();
    }
    if (at_all) { // Only the system call for each thread counts: measuring follows their starts.
        pace_charge(&looking->pace, now, (int64_t)count * (MILLISECOND / 1000), LOOKING_PARTS);
    }
}

static void carry_over(struct buffer *out) {
    lock_acquire(LOCK_POLLED);
    for (size_t i = 0; i < polled_count(&threads); i++) {
        const struct started_thread *thread = polled_at(&threads, i);
        if (thread->is_written) {
            emit_live_thread(out, &(struct live_thread_event){
                                      .start_time = threads.flushed_at,
                                      .event_thread = pool_key(thread->polled.thread),
                                      .stack_trace = pool_key(thread->polled.stack),
                                      .id = (int64_t)thread->polled.id,
                                      .size = (int64_t)thread->resident,
                                      .name = thread->name,
                                      .allocation_time = thread->measured_at,
                                  });
        }
    }
    lock_release(LOCK_POLLED);
}

static void flush(struct buffer *out, bool last) {
    (void)last;
    lock_acquire(LOCK_POLLED);
    for (size_t i = 0; i < polled_count(&threads); i++) {
        struct started_thread *thread = polled_at(&threads, i);
        int64_t id = (int64_t)thread->polled.id;
        if (thread->resident != 0 && !thread->is_written) {
            thread->is_written = true;
            emit_thread_started(out, &(struct thread_started_event){
                                         .start_time = thread->measured_at,
                                         .event_thread = pool_key(thread->polled.thread),
                                         .stack_trace = pool_key(thread->polled.stack),
                                         .id = id,
                                         .size = (int64_t)thread->resident,
                                         .name = thread->name,
                                     });
        }
        if (thread->polled.ended_at != 0 && thread->is_written) {
            emit_thread_ended(out, &(struct thread_ended_event){thread->polled.ended_at, id});
        }
    }
    polled_end_flush(&threads);
    lock_release(LOCK_POLLED);
}

static bool start(const struct options *options, struct failure *failure) {
    (void)options;
    (void)failure;
    threads = (struct polled_list){.item_size = threads.item_size}; // A fork leaves its parent's.
    looking = memory_map(sizeof *looking);
    if (looking != NULL) {
        looking->copies.item_size = threads.item_size;
    }
    return true;
}

static void stop(void) {
    polled_clear(&threads);
    if (looking != NULL) {
        polled_clear(&looking->copies);
        memory_unmap(looking);
        looking = NULL;
    }
}

const struct part threads_part = {
    .start = start, .poll = poll_threads, .carry_over = carry_over, .flush = flush, .stop = stop};

#include "base/thread.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/lock.h"
#include "sampling/thread.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

enum {
    STACK_SIZE = 2 << 20
};

// Static, because the new thread rings the bell after its parent may have moved on.
static struct {
    struct lock lock;
    struct bell taken;
    const char *name;
    void (*run)(void *argument);
    void *argument;
} launch;

static atomic_long running;

static struct own_thread {
    _Atomic uintptr_t first_frame; // 0 for a free place.
    _Atomic uintptr_t descriptor;
} own_threads[8];

// Under the launch lock, which the parent holds.
static struct own_thread *note_own_thread(uintptr_t first_frame) {
    struct own_thread *own = own_threads;
    while (own->first_frame != 0 && own < own_threads + COUNT_OF(own_threads) - 1) {
        own++;
    }
    own->first_frame = first_frame;
    own->descriptor = (uintptr_t)pthread_self();
    return own;
}

static void *thread_main(void *unused) {
    guard_enter(GUARD_AGENT);
    void (*run)(void *) = launch.run;
    void *argument = launch.argument;
    prctl(PR_SET_NAME, launch.name);
    atomic_fetch_add(&running, 1);
    struct own_thread *own = note_own_thread((uintptr_t)__builtin_frame_address(0));
    bell_ring(&launch.taken);
    run(argument);
    own->descriptor = 0;
    own->first_frame = 0;
    atomic_fetch_sub(&running, 1);
    return unused;
}

static int create_without_signals(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    int error = pthread_create(&thread, &attributes, thread_main, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

bool thread_spawn(const char *name, void (*run)(void *argument), void *argument) {
    lock_acquire(&launch.lock);
    launch.name = name;
    launch.run = run;
    launch.argument = argument;
    unsigned seen = bell_read(&launch.taken);
    int error = create_without_signals();
    while (error == 0 && !bell_wait(&launch.taken, seen, SECOND)) {
    }
    lock_release(&launch.lock);
    errno = error;
    return error == 0;
}

bool thread_program_has_ended(void) {
    char status[4096];
    long ours = atomic_load(&running);
    file_read_text("/proc/self/status", status, sizeof status);
    const char *threads = strstr(status, "\nThreads:");
    // The main thread stays in the count, as a zombie, until the process ends.
    return threads != NULL && strstr(status, "\nState:\tZ") != NULL &&
           strtol(threads + strlen("\nThreads:"), NULL, 10) <= ours + 1;
}

size_t thread_agent_count(void) {
    return (size_t)atomic_load(&running);
}

bool thread_is_agents(void) {
    for (size_t i = 0; i < COUNT_OF(own_threads); i++) {
        if (own_threads[i].descriptor == (uintptr_t)pthread_self()) {
            return true;
        }
    }
    return false;
}

uintptr_t thread_first_frame_in(uintptr_t start, uintptr_t end) {
    for (size_t i = 0; i < COUNT_OF(own_threads); i++) {
        uintptr_t frame = own_threads[i].first_frame;
        if (frame >= start && frame < end) {
            return frame;
        }
    }
    return 0;
}

void thread_after_fork(void) {
    memset(own_threads, 0, sizeof own_threads);
    lock_reset(&launch.lock);
    atomic_store(&running, 0);
}

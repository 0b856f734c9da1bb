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

static void *thread_main(void *unused) {
    guard_enter(GUARD_AGENT);
    void (*run)(void *) = launch.run;
    void *argument = launch.argument;
    prctl(PR_SET_NAME, launch.name);
    atomic_fetch_add(&running, 1);
    bell_ring(&launch.taken);
    run(argument);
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

void thread_after_fork(void) {
    lock_reset(&launch.lock);
    atomic_store(&running, 0);
}

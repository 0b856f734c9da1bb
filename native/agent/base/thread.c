#include "base/thread.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/guard.h"
#include "base/signals.h"
#include "base/wakeup.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

enum {
    STACK_SIZE = 2 << 20
};
#define END_POLL (MILLISECOND / 10)

static const char *const names[AGENT_THREADS] = {"jfr-control", "jfr-writer", "jfr-pools"};

static struct own_thread {
    int (*prepare)(void);
    void (*run)(void);
    struct wakeup prepared;
    int error;
    int secure_bits;
    _Atomic pid_t id;
    _Atomic uintptr_t first_frame; // 0 once it has ended.
    _Atomic uintptr_t handle;
} threads[AGENT_THREADS];

static int own_secure_bits(void) {
    return prctl(PR_GET_SECUREBITS, 0, 0, 0, 0);
}

static void *thread_main(void *argument) {
    struct own_thread *self = argument;
    guard_enter(GUARD_AGENT);
    signals_are_off_for_good();
    prctl(PR_SET_NAME, names[self - threads]);
    self->id = (pid_t)syscall(SYS_gettid);
    self->secure_bits = own_secure_bits();
    self->first_frame = (uintptr_t)__builtin_frame_address(0);
    self->handle = (uintptr_t)pthread_self();
    void (*run)(void) = self->run;
    int error = self->error = self->prepare != NULL ? self->prepare() : 0;
    wakeup_send(&self->prepared);
    if (error == 0) {
        run();
    }
    self->handle = 0;
    self->first_frame = 0;
    return NULL;
}

// glibc takes the program's thread-local variables out of each stack, and they may be megabytes.
static size_t room_for_thread_locals(const pthread_attr_t *attributes) {
    static size_t room;
#ifdef __GLIBC__
    if (room == 0) {
        typedef size_t measure(const pthread_attr_t *);
        measure *least_stack = (measure *)(uintptr_t)dlsym(RTLD_DEFAULT, "__pthread_get_minstack");
        room = least_stack != NULL ? least_stack(attributes) : 1;
        dlerror();
    }
#endif
    (void)attributes;
    return room;
}

static int create_without_signals(struct own_thread *thread) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_SIZE + room_for_thread_locals(&attributes));
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t handle;
    int error = pthread_create(&handle, &attributes, thread_main, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

int thread_spawn(enum agent_thread thread, int (*prepare)(void), void (*run)(void)) {
    struct own_thread *own = &threads[thread];
    if (!thread_await_end(thread, 3 * SECOND)) {
        return EBUSY;
    }
    own->prepare = prepare;
    own->run = run;
    unsigned seen = wakeup_read(&own->prepared);
    int error = create_without_signals(own);
    while (error == 0 && !wakeup_wait(&own->prepared, seen, SECOND)) {
    }
    return error != 0 ? error : own->error;
}

bool thread_await_end(enum agent_thread thread, int64_t patience_nanos) {
    struct own_thread *own = &threads[thread];
    for (; own->first_frame != 0; patience_nanos -= END_POLL) {
        if (patience_nanos <= 0) {
            return false;
        }
        nap(END_POLL);
    }
    // The last steps are the kernel's. By now another thread may have the id, hence the limit.
    for (int naps = 0; own->id != 0 && naps < 1000; naps++) {
        if (syscall(SYS_tgkill, getpid(), own->id, 0) != 0) {
            break;
        }
        nap(END_POLL);
    }
    own->id = 0;
    // This takes the lock under which the kernel drops first the id, then the thread.
    sigset_t unused;
    sigpending(&unused);
    return true;
}

struct capabilities {
    uint32_t words[6];
};

static struct capabilities capabilities_of(pid_t thread) {
    struct {
        uint32_t version;
        pid_t thread;
    } request = {0x20080522, thread};
    struct capabilities found = {0};
    syscall(SYS_capget, &request, found.words);
    return found;
}

bool threads_have_callers_privileges(void) {
    struct capabilities callers = capabilities_of(0);
    for (const struct own_thread *own = threads; own < threads + AGENT_THREADS; own++) {
        struct capabilities ours = own->first_frame != 0 ? capabilities_of(own->id) : callers;
        if (memcmp(&ours, &callers, sizeof ours) != 0 ||
            (own->first_frame != 0 && own->secure_bits != own_secure_bits())) {
            return false;
        }
    }
    return true;
}

bool thread_program_has_ended(void) {
    char status[4096];
    long ours = (long)thread_agent_count();
    file_read_text("/proc/self/status", status, sizeof status);
    const char *count = strstr(status, "\nThreads:");
    // The main thread stays in the count, as a zombie, until the process ends.
    return count != NULL && strstr(status, "\nState:\tZ") != NULL &&
           strtol(count + strlen("\nThreads:"), NULL, 10) <= ours + 1;
}

size_t thread_agent_count(void) {
    size_t count = 0;
    for (size_t i = 0; i < AGENT_THREADS; i++) {
        count += threads[i].first_frame != 0;
    }
    return count;
}

bool thread_is_agents(void) {
    for (size_t i = 0; i < AGENT_THREADS; i++) {
        if (threads[i].handle == (uintptr_t)pthread_self()) {
            return true;
        }
    }
    return false;
}

uintptr_t thread_first_frame_in(uintptr_t start, uintptr_t end) {
    for (size_t i = 0; i < AGENT_THREADS; i++) {
        uintptr_t frame = threads[i].first_frame;
        if (frame >= start && frame < end) {
            return frame;
        }
    }
    return 0;
}

void threads_after_fork(void) {
    memset(threads, 0, sizeof threads);
}

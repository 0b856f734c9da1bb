// Stops the other threads from a helper task, runs the work there, and lets them go.
#include "freeze/freeze.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/sandbox.h"

#include <elf.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    SPARE_THREADS = 1024, // For those that start before the freeze.
    HELPER_STACK_SIZE = 256 << 10,
    PROC_PATH_SIZE = 64,
    POLL_NANOS = 50000
};

struct job {
    frozen_work *work;
    void *context;
    pid_t process, caller;
    int error;
    bool finished;
    size_t count, capacity;
    size_t last_met; // Each listing has the same order, so the search for a thread begins there.
    struct frozen_thread *threads;
    struct freezer *freezer;
    int64_t began;
};

// What getdents64 writes. opendir would allocate.
struct folder_entry {
    uint64_t inode, offset;
    uint16_t size;
    uint8_t type;
    char name[];
};

static bool threads_for_each(pid_t process, void (*visit)(pid_t thread, void *context),
                             void *context) {
    char path[PROC_PATH_SIZE];
    snprintf(path, sizeof path, "/proc/%d/task", process);
    int folder = file_open(path);
    _Alignas(struct folder_entry) char entries[2048];
    long size = -1;
    while (folder >= 0 && (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0) {
        for (long at = 0; at < size;) {
            const struct folder_entry *entry = (const struct folder_entry *)(entries + at);
            if (entry->name[0] != '.') {
                visit((pid_t)strtol(entry->name, NULL, 10), context);
            }
            at += entry->size;
        }
    }
    if (folder >= 0) {
        file_close(folder);
    }
    return size == 0;
}

static long trace(long request, pid_t thread, uintptr_t first, uintptr_t second) {
    return syscall(SYS_ptrace, request, (long)thread, first, second);
}

static bool transfer(long request, pid_t thread, unsigned set, void *registers, size_t size) {
    struct iovec where = {registers, size};
    return trace(request, thread, set, (uintptr_t)&where) == 0;
}

static bool read_registers(struct frozen_thread *thread) {
    struct user_regs_struct registers;
    _Static_assert(sizeof registers <= sizeof thread->registers, "FROZEN_REGISTERS is too small");
    if (!transfer(PTRACE_GETREGSET, thread->id, NT_PRSTATUS, &registers, sizeof registers)) {
        return false;
    }
    memcpy(thread->registers, &registers, sizeof registers);
#ifdef __x86_64__
    thread->pc = registers.rip;
    thread->sp = registers.rsp;
    thread->thread_pointer = registers.fs_base;
    thread->is_in_system_call = (long)registers.orig_rax >= 0;
    // A stop makes epoll_wait and a few others fail. This has the kernel start them again, unless
    // a signal handler runs.
    enum {
        RESTART_WITHOUT_HANDLER = 514
    };
    if (thread->is_in_system_call && (long)registers.rax == -EINTR &&
        registers.orig_rax != SYS_close && registers.orig_rax != SYS_connect) {
        registers.rax = (uintptr_t)-RESTART_WITHOUT_HANDLER;
        transfer(PTRACE_SETREGSET, thread->id, NT_PRSTATUS, &registers, sizeof registers);
    }
    return true;
#else
    thread->pc = registers.pc;
    thread->sp = registers.sp;
    return transfer(PTRACE_GETREGSET, thread->id, NT_ARM_TLS, &thread->thread_pointer,
                    sizeof thread->thread_pointer);
#endif
}

bool frozen_thread_move(const struct frozen_thread *thread, uintptr_t pc) {
    struct user_regs_struct registers;
    if (!transfer(PTRACE_GETREGSET, thread->id, NT_PRSTATUS, &registers, sizeof registers)) {
        return false;
    }
#ifdef __x86_64__
    registers.rip = pc;
#else
    registers.pc = pc;
#endif
    return transfer(PTRACE_SETREGSET, thread->id, NT_PRSTATUS, &registers, sizeof registers);
}

static char state_of(pid_t process, pid_t thread) {
    char text[PROC_PATH_SIZE];
    snprintf(text, sizeof text, "/proc/%d/task/%d/stat", process, thread);
    const char *name_end = file_read_text(text, text, sizeof text) ? strrchr(text, ')') : NULL;
    return name_end ? name_end[2] : (char)'X';
}

// A main thread that has ended stays listed, and can no longer be traced.
static bool has_ended(pid_t process, pid_t thread) {
    char state = state_of(process, thread);
    return state == 'Z' || state == 'X';
}

static void seize_thread(pid_t id, void *context) {
    struct job *job = context;
    bool is_done = id == job->caller || job->error != 0;
    for (size_t i = 0; i < job->count && !is_done; i++) {
        job->last_met = (job->last_met + 1) % job->count;
        is_done = job->threads[job->last_met].id == id;
    }
    if (is_done) {
        return;
    }
    if (job->count == job->capacity || trace(PTRACE_SEIZE, id, 0, 0) != 0) {
        int error = job->count == job->capacity ? ENOMEM : errno;
        job->error = has_ended(job->process, id) ? 0 : error;
        return;
    }
    job->threads[job->count++] =
        (struct frozen_thread){.id = id, .was_running = state_of(job->process, id) == 'R'};
}

static void interrupt_threads(struct job *job, size_t first, bool running) {
    for (size_t i = first; i < job->count; i++) {
        if (job->threads[i].was_running == running) {
            trace(PTRACE_INTERRUPT, job->threads[i].id, 0, 0);
        }
    }
}

// False for a thread that ended instead.
static bool await_stop(struct job *job, struct frozen_thread *thread) {
    int status = 0;
    // Never a blocking wait: a main thread that ends now would not be reported.
    while (syscall(SYS_wait4, (long)thread->id, &status, __WALL | WNOHANG, NULL) == 0 &&
           !has_ended(job->process, thread->id)) {
        if (clock_monotonic() - job->began > job->freezer->patience) {
            job->error = ETIMEDOUT;
            return false;
        }
        syscall(SYS_nanosleep, &(struct timespec){0, POLL_NANOS}, NULL);
    }
    // Any other stop than the one asked for holds a signal back, which must be passed on.
    thread->pending_signal = status >> 16 ? 0 : WSTOPSIG(status);
    return WIFSTOPPED(status) && read_registers(thread);
}

// All are asked before any is awaited, so that they stop side by side. True when there were some.
static bool freeze_new_threads(struct job *job) {
    size_t first = job->count;
    if (!threads_for_each(job->process, seize_thread, job)) {
        job->error = ENOENT;
    }
    if (job->error != 0) {
        return false;
    }
    job->began = job->began != 0 ? job->began : clock_monotonic();
    // A sleeper wakes up to stop. If it took the helper's core, the busy threads would keep that.
    interrupt_threads(job, first, true);
    interrupt_threads(job, first, false);
    size_t asked = job->count;
    job->count = first;
    for (size_t i = first; i < asked; i++) {
        if (await_stop(job, &job->threads[i])) {
            job->threads[job->count++] = job->threads[i];
        }
    }
    return asked > first;
}

static int run_helper(void *context) {
    struct job *job = context;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // A thread may start another before it stops.
    while (freeze_new_threads(job) && job->error == 0) {
    }
    if (job->error == 0) {
        job->work(job->threads, job->count, job->context);
        job->finished = true;
    }
    // The helper's exit lets all the others go at once. One by one, each could take its core.
    for (size_t i = 0; i < job->count; i++) {
        if (job->threads[i].pending_signal != 0) {
            trace(PTRACE_DETACH, job->threads[i].id, 0, (uintptr_t)job->threads[i].pending_signal);
        }
    }
    job->freezer->pause = job->began != 0 ? clock_monotonic() - job->began : 0;
    return 0;
}

// The helper has no exit signal, so the program's own SIGCHLD handler and wait never see it.
static int run_in_helper(struct job job, char *stack) {
    int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_UNTRACED;
    pid_t helper = clone(run_helper, stack + HELPER_STACK_SIZE, flags, &job);
    if (helper < 0) {
        return errno;
    }
    while (syscall(SYS_wait4, (long)helper, NULL, __WALL, NULL) < 0 && errno == EINTR) {
    }
    return job.finished ? 0 : (job.error != 0 ? job.error : EFAULT);
}

static void count_thread(pid_t id, void *count) {
    (void)id;
    ++*(size_t *)count;
}

// A /proc from another PID namespace would list some other process's threads.
static bool proc_is_ours(void) {
    char self[PROC_PATH_SIZE] = {0};
    return readlink("/proc/self", self, sizeof self - 1) > 0 && strtol(self, NULL, 10) == getpid();
}

size_t threads_count(void) {
    size_t count = 0;
    return proc_is_ours() && threads_for_each(getpid(), count_thread, &count) ? count : 0;
}

bool freezer_open(struct freezer *freezer) {
    *freezer = (struct freezer){.stack = memory_map(HELPER_STACK_SIZE), .patience = INT64_MAX};
    freezer->capacity = 2 * threads_count() + SPARE_THREADS;
    freezer->threads = memory_map(freezer->capacity * sizeof *freezer->threads);
    return freezer->stack && freezer->threads;
}

void freezer_close(struct freezer *freezer) {
    memory_unmap(freezer->stack);
    memory_unmap(freezer->threads);
}

static int run_with_others(struct job job, char *stack) {
    int error = run_in_helper(job, stack);
    // Yama lets a child trace its parent only by invitation.
    if (error == EPERM && prctl(PR_SET_PTRACER, (unsigned long)job.process) == 0) {
        error = run_in_helper(job, stack);
        prctl(PR_SET_PTRACER, 0UL);
    }
    return error;
}

int freeze_and_run(struct freezer *freezer, frozen_work *work, void *context) {
    struct job job = {.work = work,
                      .threads = freezer->threads,
                      .capacity = freezer->capacity,
                      .freezer = freezer,
                      .context = context,
                      .process = getpid(),
                      .caller = (pid_t)syscall(SYS_gettid)};
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = 0;
    size_t threads = threads_count();
    if (threads == 0) {
        error = ENOENT;
    } else if (threads == 1) {
        work(NULL, 0, context);
    } else if (sandbox_has_filter()) {
        error = FREEZE_UNDER_FILTER;
    } else {
        error = run_with_others(job, freezer->stack);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

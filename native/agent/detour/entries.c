// Writes jumps over the entries of functions, and takes them away.
#include "detour/entries.h"

#include "base/memory.h"
#include "base/probe.h"
#include "freeze/freeze.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    ATTEMPTS = 200,
    PLACES_TO_TRY = 1024,
    PLACE_STEP = 64 << 10,
    STACK_TO_SEARCH = 64 << 10
};

struct stub *stubs_map(uintptr_t address, size_t count) {
    size_t size = count * sizeof(struct stub);
    uintptr_t place = address & -(uintptr_t)PLACE_STEP;
    for (int i = 0; i < PLACES_TO_TRY && place > PLACE_STEP; i++) {
        place -= PLACE_STEP;
        long got = syscall(SYS_mmap, place, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
        if (got == (long)place) {
            return (struct stub *)place;
        }
        if (got != -1) {
            syscall(SYS_munmap, got, size);
        }
    }
    return NULL;
}

bool stubs_make_executable(struct stub *stubs, size_t count) {
    __builtin___clear_cache((char *)stubs, (char *)(stubs + count));
    return mprotect(stubs, count * sizeof *stubs, PROT_READ | PROT_EXEC) == 0;
}

void stubs_unmap(struct stub *stubs, size_t count) {
    syscall(SYS_munmap, stubs, count * sizeof *stubs);
}

struct job {
    const struct entry_plan *plans;
    size_t count;
    bool installs;
    int error;
};

static bool is_within_a_jump(const struct job *job, uintptr_t address) {
    for (size_t i = 0; i < job->count; i++) {
        if (address - job->plans[i].function - 1 < job->plans[i].size - 1) {
            return true;
        }
    }
    return false;
}

// Where a signal handler will return to is on the stack.
static bool stands_in_the_way(const struct job *job, const struct frozen_thread *thread) {
    uintptr_t words[512];
    uintptr_t start = thread->sp & -sizeof words;
    for (uintptr_t at = start; at < start + STACK_TO_SEARCH && probe_read(words, at, sizeof words);
         at += sizeof words) {
        for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
            if (at + i * sizeof *words >= thread->sp && is_within_a_jump(job, words[i])) {
                return true;
            }
        }
    }
    return is_within_a_jump(job, thread->pc);
}

// The pages stay executable throughout: a policy that forbids this must refuse the first step.
static bool protect(const struct entry_plan *plan, int more) {
    uintptr_t page = plan->function & -memory_page_size();
    return mprotect((void *)page, plan->function + plan->size - page,
                    PROT_READ | PROT_EXEC | more) == 0;
}

static void write_all(const struct frozen_thread *others, size_t count, void *context) {
    struct job *job = context;
    job->error = 0;
    for (size_t i = 0; job->installs && i < count && job->error == 0; i++) {
        job->error = stands_in_the_way(job, &others[i]) ? EBUSY : 0;
    }
    size_t unlocked = 0;
    for (; unlocked < job->count && job->error == 0; unlocked++) {
        job->error = protect(&job->plans[unlocked], PROT_WRITE) ? 0 : EACCES;
    }
    for (size_t i = 0; i < job->count && job->error == 0; i++) {
        const struct entry_plan *plan = &job->plans[i];
        char *entry = (char *)plan->function;
        memcpy(entry, job->installs ? plan->jump : plan->replaced, plan->size);
        __builtin___clear_cache(entry, entry + plan->size);
    }
    for (size_t i = 0; i < unlocked; i++) {
        protect(&job->plans[i], 0);
    }
}

int entries_write(const struct entry_plan *plans, size_t count, bool installs) {
    struct freezer freezer;
    struct job job = {plans, count, installs, freezer_open(&freezer) ? EBUSY : ENOMEM};
    for (int attempt = 0; attempt < ATTEMPTS && job.error == EBUSY; attempt++) {
        int error = freeze_and_run(&freezer, write_all, &job);
        job.error = error != 0 ? error : job.error;
        if (job.error == EBUSY) {
            usleep(1000);
        }
    }
    freezer_close(&freezer);
    return job.error;
}

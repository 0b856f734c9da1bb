#include "detour/entries.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/probe.h"
#include "base/wakeup.h"
#include "freeze/freeze.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    ATTEMPTS = 20,
    STACK_TO_SEARCH = 64 << 10
};

// A thread that waits for a stalled disk cannot stop, and all the others would wait with it.
#define PATIENCE (500 * MILLISECOND)

struct job {
    const struct entries *entries;
    bool installs;
    int error;
};

static _Atomic int64_t longest_pause;

static bool holds_jump(const struct stub *stub) {
    return memcmp((const void *)stub->jump_at, stub->jump, stub->jump_size) == 0;
}

bool entries_have_changed(const struct entries *entries) {
    for (const struct stub *stub = entries->stubs; stub < entries->stubs + entries->count; stub++) {
        if (memcmp((const void *)stub->jump_at, stub->prologue, stub->prologue_size) != 0) {
            return true;
        }
    }
    return false;
}

bool entries_are_patched(const struct entries *entries) {
    for (size_t i = 0; i < entries->count; i++) {
        if (holds_jump(&entries->stubs[i])) {
            return true;
        }
    }
    return false;
}

// The stub whose jump would cover this address with one of its later bytes, or NULL.
static const struct stub *stub_across(const struct entries *entries, uintptr_t address) {
    if (address < entries->segment.start || address >= entries->segment.end) {
        return NULL;
    }
    for (const struct stub *stub = entries->stubs; stub < entries->stubs + entries->count; stub++) {
        if (address > stub->jump_at && address < stub->jump_at + stub->jump_size) {
            return stub;
        }
    }
    return NULL;
}

// Where a signal handler will return to is on the stack, which ends at the thread's descriptor.
static bool will_return_into_a_jump(const struct entries *entries,
                                    const struct frozen_thread *thread) {
    uintptr_t words[512];
    uintptr_t end = thread->thread_pointer - thread->sp < STACK_TO_SEARCH
                        ? thread->thread_pointer
                        : thread->sp + STACK_TO_SEARCH;
    for (uintptr_t at = thread->sp & -sizeof words; at < end && probe_read(words, at, sizeof words);
         at += sizeof words) {
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            if (at + i * sizeof *words >= thread->sp && stub_across(entries, words[i])) {
                return true;
            }
        }
    }
    return false;
}

// A thread that stands within a prologue goes on in its copy, which does the same.
static bool clear_the_way(const struct entries *entries, const struct frozen_thread *thread) {
    const struct stub *stub = stub_across(entries, thread->pc);
    size_t offset = stub ? stub->moved_to[thread->pc - stub->jump_at] : 0;
    return !will_return_into_a_jump(entries, thread) &&
           (!stub ||
            (offset != 0 && frozen_thread_move(thread, (uintptr_t)stub->original + offset)));
}

static void write_all(const struct frozen_thread *others, size_t count, void *context) {
    struct job *job = context;
    const struct entries *entries = job->entries;
    job->error = job->installs && entries_have_changed(entries) ? EBUSY : 0;
    for (size_t i = 0; job->installs && i < count && job->error == 0; i++) {
        job->error = clear_the_way(entries, &others[i]) ? 0 : EBUSY;
    }
    for (size_t i = 0; i < entries->count && job->error == 0; i++) {
        const struct stub *stub = &entries->stubs[i];
        char *entry = (char *)stub->jump_at;
        if (job->installs || holds_jump(stub)) {
            memcpy(entry, job->installs ? stub->jump : stub->prologue, stub->jump_size);
            __builtin___clear_cache(entry, entry + stub->jump_size);
        }
    }
}

static void write_while_frozen(struct job *job) {
    struct freezer freezer;
    job->error = freezer_open(&freezer) ? EBUSY : ENOMEM;
    freezer.patience = PATIENCE;
    for (int attempt = 0; attempt < ATTEMPTS && job->error == EBUSY; attempt++) {
        if (attempt > 0) {
            nap(5 * MILLISECOND);
        }
        int error = freeze_and_run(&freezer, write_all, job);
        job->error = error != 0 ? error : job->error;
        longest_pause = freezer.pause > longest_pause ? freezer.pause : longest_pause;
    }
    freezer_close(&freezer);
}

// The whole segment, since a part would split its mapping for good, and the kernel names its link
// to a deleted library after that. It stays executable: a policy against this refuses at once.
static bool protect(const struct entries *entries, int more) {
    uintptr_t start = entries->segment.start & -memory_page_size();
    return syscall(SYS_mprotect, start, entries->segment.end - start, entries->protection | more) ==
           0;
}

int entries_write(const struct entries *entries, enum entries_change change) {
    struct job job = {entries, change != ENTRIES_REMOVE, EACCES};
    if (protect(entries, PROT_WRITE)) {
        if (change == ENTRIES_INSTALL_UNUSED) {
            write_all(NULL, 0, &job);
        } else {
            write_while_frozen(&job);
        }
        protect(entries, 0);
    }
    return job.error;
}

int64_t entries_longest_pause(void) {
    return longest_pause;
}

void entries_reset_pause(void) {
    longest_pause = 0;
}

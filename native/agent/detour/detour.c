// Keeps a list of the allocators in the process while libraries come and go.
// All work is done inside dl_iterate_phdr, where no library can be unmapped.
#include "detour/detour.h"

#include "base/guard.h"
#include "base/loaded.h"
#include "base/lock.h"
#include "base/notice.h"
#include "detour/plan.h"
#include "detour/roster.h"
#include "functions/functions.h"
#include "options/options.h"

#include <errno.h>
#include <stdio.h>
#include <sys/auxv.h>

enum {
    MOST_CLEARED = 64
};

enum home {
    IN_PROGRAM,
    IN_PROCESS_ALLOCATOR, // The library that defines the process's malloc.
    IN_LIBC,              // Where that is another. A look-up by libc's handle still finds this one.
    IN_OTHER_LIBRARY,
};

enum scope {
    SCOPE_IDLE,
    SCOPE_NOTICES,
    SCOPE_PROGRAM,
    SCOPE_ALL
};

struct allocator {
    uint64_t fingerprint; // Of its library; 0 for a free place.
    enum home home;
    bool is_loaded, was_refused;
    struct plan plan;
};

struct pass {
    uintptr_t only;          // If not 0, an address in the one library to visit. It has not run.
    struct failure *failure; // At the start, which some refusals prevent.
    bool has_failed, is_incomplete, program_has_allocator;
    struct notice_list unseen, refused;
};

static _Atomic enum scope scope;

// Taken inside the loader's own lock, never around it.
static struct bare_lock lock;
static struct allocator allocators[BUNDLED_LIMIT]; // 0 stands for the process's, and is not used.
static uint64_t cleared[MOST_CLEARED];             // Libraries that were searched in vain.
static size_t cleared_count;
static uint64_t visited_generation;

static enum home home_of(const struct dl_phdr_info *module) {
    if (loaded_module_holds(module, getauxval(AT_ENTRY), PF_X)) {
        return IN_PROGRAM;
    }
    if (loaded_module_holds(module, real_functions[FUNCTION_malloc], PF_X)) {
        return IN_PROCESS_ALLOCATOR;
    }
    return loaded_module_holds(module, functions_libc(), PF_X) ? IN_LIBC : IN_OTHER_LIBRARY;
}

static struct allocator *allocator_with(uint64_t fingerprint) {
    for (size_t i = 1; i < BUNDLED_LIMIT; i++) {
        if (allocators[i].fingerprint == fingerprint) {
            return &allocators[i];
        }
    }
    return NULL;
}

static bool find_library(const struct dl_phdr_info *module, struct loaded_library *library) {
    struct span code = loaded_span(module->dlpi_addr, module->dlpi_phdr, module->dlpi_phnum, PF_X);
    return loaded_find(code.start, library);
}

static void refuse(struct pass *pass, const struct loaded_library *library, const char *reason) {
    char entry[NOTICE_MESSAGE_SIZE / 2];
    snprintf(entry, sizeof entry, "%.100s (%.300s)", notice_library_name(library->path), reason);
    notice_list_add(&pass->refused, entry);
}

static struct allocator *examine(const struct loaded_library *library, enum home home,
                                 struct pass *pass) {
    for (size_t i = 0; i < MOST_CLEARED; i++) {
        if (cleared[i] == library->fingerprint) {
            return NULL;
        }
    }
    struct spelling spelling = {.has_malloc_family = true};
    if ((home == IN_PROGRAM || home == IN_OTHER_LIBRARY) && !allocator_find(library, &spelling)) {
        cleared[cleared_count++ % MOST_CLEARED] = library->fingerprint;
        return NULL;
    }
    struct allocator *allocator = allocator_with(0);
    if (allocator == NULL) {
        refuse(pass, library, "the process has too many allocators");
        return NULL;
    }
    struct plan plan = {.spelling = spelling, .number = (unsigned)(allocator - allocators)};
    *allocator = (struct allocator){library->fingerprint, home, .plan = plan};
    return allocator;
}

static void patch(struct allocator *allocator, const struct loaded_library *library,
                  struct pass *pass) {
    struct failure reason;
    if (allocator->was_refused ||
        plan_install(&allocator->plan, library, pass->only == 0, &reason)) {
        return;
    }
    allocator->was_refused = true;
    if (pass->failure == NULL || allocator->home > IN_PROCESS_ALLOCATOR) {
        refuse(pass, library, reason.message);
        return;
    }
    const char *option = scope == SCOPE_ALL ? "entries" : "static";
    pass->has_failed = true;
    fail(pass->failure,
         "the allocator in %.200s was not patched: %.400s; leave out `%s`, or record from the "
         "start with `recorder run%s%s`",
         notice_library_name(library->path), reason.message, option,
         allocator->home == IN_PROGRAM ? " " : "", allocator->home == IN_PROGRAM ? option : "");
}

static void tell_of(const struct allocator *allocator, const struct loaded_library *library,
                    struct pass *pass) {
    if (allocator->home == IN_PROGRAM) {
        notice_raise("static-allocator",
                     "The program has an allocator linked into it, so its own allocations and "
                     "frees are not seen, and blocks that it frees may look leaked. Add the option "
                     "`entries`, or its older name `static`, to record them.");
    } else if (allocator->home == IN_OTHER_LIBRARY) {
        notice_list_add(&pass->unseen, notice_library_name(library->path));
    }
}

static int visit_module(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    struct pass *pass = context;
    if (pass->only != 0 && !loaded_module_holds(module, pass->only, PF_X)) {
        return 0;
    }
    enum home home = home_of(module);
    bool is_wanted = scope == SCOPE_ALL || (scope == SCOPE_PROGRAM && home == IN_PROGRAM);
    // A search that only leads to a notice can wait for the first poll.
    bool can_wait = pass->failure != NULL && !is_wanted && home != IN_PROGRAM;
    struct loaded_library library;
    if (can_wait || (home == IN_OTHER_LIBRARY && !allocator_may_be_in(module))) {
        pass->is_incomplete |= can_wait;
        return 0;
    }
    if (!find_library(module, &library)) {
        pass->is_incomplete = true; // It is still being loaded.
        return 0;
    }
    struct allocator *allocator = allocator_with(library.fingerprint);
    allocator = allocator ? allocator : examine(&library, home, pass);
    if (allocator != NULL) {
        allocator->is_loaded = true;
        pass->program_has_allocator |= home == IN_PROGRAM;
        if (is_wanted) {
            patch(allocator, &library, pass);
        } else {
            tell_of(allocator, &library, pass);
        }
        bool is_patched = is_wanted && entries_are_patched(&allocator->plan.entries);
        linked_in_allocator_is_hooked |=
            is_patched && (home == IN_PROGRAM || home == IN_OTHER_LIBRARY);
        if (!loaded_module_holds(module, real_functions[FUNCTION_malloc], PF_X)) {
            roster_add(library.path, is_patched);
        }
    }
    return pass->has_failed;
}

static void visit_all(struct pass *pass, uint64_t generation) {
    for (size_t i = 1; i < BUNDLED_LIMIT; i++) {
        allocators[i].is_loaded = false;
    }
    dl_iterate_phdr(visit_module, pass);
    if (pass->is_incomplete || pass->has_failed) {
        return;
    }
    visited_generation = generation;
    for (size_t i = 1; i < BUNDLED_LIMIT; i++) {
        if (!allocators[i].is_loaded) {
            plan_forget(&allocators[i].plan);
            allocators[i].fingerprint = 0;
        }
    }
}

// Runs as the first callback of an iteration, so that the loader's list stands still throughout.
static int run_pass(struct dl_phdr_info *executable, size_t size, void *context) {
    (void)size;
    struct pass *pass = context;
    uint64_t generation = executable->dlpi_adds + executable->dlpi_subs + 1;
    pass->unseen = (struct notice_list){
        .code = "bundled-allocator",
        .sentence = "An allocator inside a library is seen only by what it maps. Add the option "
                    "`entries` to record its blocks. This applies to"};
    pass->refused = (struct notice_list){
        .code = "entries-refused",
        .sentence = "An allocator could not be patched, so only what it maps is seen, and not its "
                    "blocks. This applies to"};
    bare_lock_acquire(&lock, LOCK_DETOUR);
    if (scope == SCOPE_ALL && pass->only != 0) {
        dl_iterate_phdr(visit_module, pass);
    } else if (scope != SCOPE_IDLE && pass->only == 0 && generation != visited_generation) {
        visit_all(pass, generation);
    }
    notice_list_raise(&pass->unseen);
    notice_list_raise(&pass->refused);
    bare_lock_release(&lock, LOCK_DETOUR);
    return 1;
}

static bool start(const struct options *options, struct failure *failure) {
    visited_generation = 0;
    entries_reset_pause();
    roster_clear();
    for (size_t i = 1; i < BUNDLED_LIMIT; i++) {
        allocators[i].was_refused = false;
    }
    scope =
        options->entries ? SCOPE_ALL : (options->static_allocator ? SCOPE_PROGRAM : SCOPE_NOTICES);
    struct pass pass = {.failure = failure};
    loaded_for_each(run_pass, &pass);
    if (scope == SCOPE_PROGRAM && !pass.program_has_allocator) {
        notice_raise("no-static-allocator",
                     "The option `static` found no allocator among the program's symbols. If it "
                     "has one, record a build that is not stripped.");
    }
    return !pass.has_failed;
}

// The last poll is the writer's, which never waits for the loader.
static void poll_libraries(bool last) {
    if (!last) {
        loaded_for_each(run_pass, &(struct pass){0});
    }
}

void detour_meet_library(uintptr_t address) {
    if (scope == SCOPE_ALL && this_thread.guard == GUARD_NONE) {
        int saved_errno = errno;
        struct guard_frame before = guard_enter(GUARD_AGENT);
        loaded_for_each(run_pass, &(struct pass){.only = address});
        guard_leave(before);
        errno = saved_errno;
    }
}

static int restore_module(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    (void)context;
    struct loaded_library library;
    bare_lock_acquire(&lock, LOCK_DETOUR);
    struct allocator *allocator =
        find_library(module, &library) ? allocator_with(library.fingerprint) : NULL;
    if (allocator != NULL) {
        plan_remove(&allocator->plan);
    }
    bare_lock_release(&lock, LOCK_DETOUR);
    return 0;
}

static void stop(void) {
    scope = SCOPE_IDLE;
    loaded_for_each(restore_module, NULL);
    linked_in_allocator_is_hooked = false;
}

static void after_fork(void) {
    scope = SCOPE_IDLE;
    bare_lock_reset(&lock);
}

const struct part detour_part = {.start = start,
                                 .poll = poll_libraries,
                                 .begin_chunk = roster_begin_chunk,
                                 .flush = roster_flush,
                                 .stop = stop,
                                 .after_fork = after_fork};

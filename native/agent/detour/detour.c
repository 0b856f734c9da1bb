// Finds an allocator that is linked into the program, and patches its entries.
#include "detour/detour.h"

#include "base/notice.h"
#include "detour/entries.h"
#include "detour/static_hooks.h"
#include "elf/symbol_table.h"
#include "freeze/freeze.h"
#include "options/options.h"

#include <errno.h>
#include <stdio.h>
#include <sys/auxv.h>

enum {
    SYMBOL_SIZE = 64
};

// jemalloc as Rust's crates build it, jemalloc with its usual prefix, and any replacement for
// malloc.
static const struct {
    const char *prefix, *malloc;
} spellings[] = {{"_rjem_", "_rjem_malloc"}, {"je_", "je_malloc"}, {"", "malloc"}};

// The program never changes, so neither does any of this once it is known.
static struct {
    bool has_looked, is_planned;
    struct loaded_library program;
    const char *prefix; // NULL when the program has no allocator of its own.
    struct entry_plan plans[FUNCTION_COUNT];
    size_t plan_count;
} detour;

static void look_for_allocator(void) {
    struct wanted_function wanted[COUNT_OF(spellings) + 2] = {{.name = "_rjem_mallocx"},
                                                              {.name = "je_mallocx"}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        wanted[i + 2].name = spellings[i].malloc;
    }
    detour.has_looked = loaded_find(getauxval(AT_ENTRY), &detour.program);
    if (detour.has_looked) {
        symbol_table_search(&detour.program, wanted, COUNT_OF(wanted));
    }
    for (size_t i = 0; i < COUNT_OF(spellings) && !detour.prefix; i++) {
        // The linker drops a malloc that is never called.
        if (wanted[i + 2].address != 0 || (i < 2 && wanted[i].address != 0)) {
            detour.prefix = spellings[i].prefix;
        }
    }
}

static bool is_planned(uintptr_t function) {
    for (size_t i = 0; i < detour.plan_count; i++) {
        if (detour.plans[i].function == function) {
            return true;
        }
    }
    return false;
}

static bool plan_entries(struct stub *stubs, struct failure *failure) {
    static char names[FUNCTION_COUNT][SYMBOL_SIZE];
    struct wanted_function wanted[FUNCTION_COUNT];
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        const char *symbol = hooked_functions[i].symbol;
        snprintf(names[i], SYMBOL_SIZE, "%s%s", symbol[0] == '_' ? "" : detour.prefix, symbol);
        wanted[i] = (struct wanted_function){.name = names[i]};
    }
    symbol_table_search(&detour.program, wanted, FUNCTION_COUNT);
    detour.plan_count = 0;
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        // Of two names for one function, the first one counts.
        if (!static_hook_exists((enum function)i) || wanted[i].address == 0 ||
            is_planned(wanted[i].address)) {
            continue;
        }
        struct cursor code = layout_bytes_from(&detour.program.layout, wanted[i].address);
        const char *refusal =
            wanted[i].size > cursor_left(&code)
                ? "cannot be read"
                : prologue_plan(&detour.plans[detour.plan_count++], &stubs[i], wanted[i].address,
                                wanted[i].size, (uintptr_t)static_hooks[i]);
        if (refusal) {
            return fail(failure,
                        "the program's %s cannot be patched safely, because its entry %s; link the "
                        "allocator dynamically, or build it with -fpatchable-function-entry=5",
                        names[i], refusal);
        }
        static_originals[i] = (uintptr_t)stubs[i].original;
    }
    return true;
}

static bool plan(struct failure *failure) {
    struct stub *stubs = stubs_map(detour.program.layout.start, FUNCTION_COUNT);
    if (!stubs) {
        return fail(failure, "there is no free address space next to the program; record it "
                             "without `static`");
    }
    detour.is_planned = plan_entries(stubs, failure) &&
                        (stubs_make_executable(stubs, FUNCTION_COUNT) ||
                         fail(failure, "the system's policy forbids new code in this process; "
                                       "record it without `static`"));
    if (!detour.is_planned) {
        stubs_unmap(stubs, FUNCTION_COUNT);
    }
    return detour.is_planned;
}

static bool install(struct failure *failure) {
    int error = entries_write(detour.plans, detour.plan_count, true);
    linked_in_allocator_is_hooked = error == 0;
    if (error == FREEZE_UNDER_FILTER) {
        return fail(failure, "the process runs under a seccomp filter, which may kill it for "
                             "stopping its threads with ptrace to patch its allocator; start it "
                             "with `recorder run static`, or leave out `static`");
    }
    if (error == EPERM) {
        return fail(failure, "the process may not stop its own threads with ptrace to patch its "
                             "allocator; detach any debugger, or start it with `recorder run`");
    }
    return error == 0 || fail(failure, "the program's allocator could not be patched: %s; %s",
                              strerror(error), error == EBUSY ? "try again" : "leave out `static`");
}

// Without the option, it only raises a notice about such an allocator.
static bool start(const struct options *options, struct failure *failure) {
    if (!detour.has_looked) {
        look_for_allocator();
    }
    if (!detour.prefix && options->static_allocator) {
        notice_raise("no-static-allocator",
                     "The option `static` found no allocator among the program's symbols. If it "
                     "has one, record a build that is not stripped.");
    } else if (detour.prefix && !options->static_allocator) {
        notice_raise("static-allocator",
                     "The program has an allocator linked into it, so its own allocations and "
                     "frees are not seen, and blocks that it frees may look leaked. Add the option "
                     "`static` to record them.");
    }
    return !detour.prefix || !options->static_allocator || linked_in_allocator_is_hooked ||
           ((detour.is_planned || plan(failure)) && install(failure));
}

// Entries that cannot be restored stay patched, which is harmless.
static void stop(void) {
    if (linked_in_allocator_is_hooked) {
        linked_in_allocator_is_hooked = entries_write(detour.plans, detour.plan_count, false) != 0;
    }
}

const struct part detour_part = {.start = start, .stop = stop};

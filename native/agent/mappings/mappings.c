#include "mappings/mappings.h"

#include "base/loaded.h"
#include "base/memory.h"
#include "elf/unwind.h"
#include "functions/selection.h"
#include "hotspot/hotspot.h"
#include "mappings/ledger.h"
#include "options/options.h"
#include "stack/workspace.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// Names share their table with the stacks, so beyond this many ranges only folders are kept.
enum {
    MOST_NAMED_RANGES = 1 << 14,
    LONGEST_PATH = 1024,
    MOST_FRAMES_TO_ALLOCATOR = 16
};

static struct span allocator;
static bool allocator_runs_unguarded;
static bool records;

static uintptr_t page_end(uintptr_t start, size_t size) {
    return (start + size + memory_page_size() - 1) & -memory_page_size();
}

static bool is_in_allocator(uintptr_t code) {
    return code >= allocator.start && code < allocator.end;
}

// A program can give jemalloc functions of its own to map with.
static NEVER_INLINE bool is_called_from_allocator(void) {
    struct registers here;
    UNWIND_HERE(here);
    struct unwinder walk;
    unwind_begin(&walk, here, UNWIND_BY_EH_FRAME, workspace_stack_bounds());
    constant_ref frame = NO_CONSTANT;
    for (int i = 0; i < MOST_FRAMES_TO_ALLOCATOR && unwind_step(&walk, &frame) == UNWIND_CALLER;
         i++) {
        if (is_in_allocator(walk.at.pc)) {
            return true;
        }
    }
    return false;
}

// What an allocator maps is counted as the blocks that it hands out.
static bool is_allocator(const struct workspace_hold *hold, uintptr_t caller) {
    return hold->before.guard != GUARD_NONE || is_in_allocator(caller) ||
           (allocator_runs_unguarded && !vm_contains(caller) && is_called_from_allocator());
}

static enum range_owner owner_of(uintptr_t caller, size_t size) {
    if (vm_contains(caller)) {
        return RANGE_OF_JVM;
    }
    return selection_admits(FUNCTION_mmap, size) ? RANGE_OF_PROGRAM : RANGE_FILTERED_OUT;
}

static bool enter(struct workspace_hold *hold) {
    if (!workspace_enter_sheltered(hold)) {
        return false;
    }
    if (!records) {
        workspace_leave(hold);
        return false;
    }
    return true;
}

static struct change change_of(struct mapping_call call, enum cause cause, uintptr_t start,
                               size_t size) {
    return (struct change){start, page_end(start, size), cause, .ticket = call.ticket};
}

static void add_origin(struct workspace_hold *hold, struct mapping_call call,
                       struct change *change) {
    if (!is_allocator(hold, call.caller) && !vm_contains(call.caller)) {
        change->origin =
            (struct origin){workspace_thread(hold), workspace_stack(hold, call.function)};
    }
}

// Walks the stack only for a change that concerns the ledger.
static bool touches_ledger(struct workspace_hold *hold, struct mapping_call call,
                           struct change *change) {
    if (ledger_look(change->start, change->end).size == 0) {
        return false;
    }
    add_origin(hold, call, change);
    return true;
}

static void unmap(struct workspace_hold *hold, struct mapping_call call, struct change change) {
    if (touches_ledger(hold, call, &change)) {
        ledger_unmap(&change);
    }
}

static NEVER_INLINE void name_file(struct range *range, int fd) {
    static const char folder[] = "/proc/self/fd/";
    char link[32] = {0};
    char *at = link + sizeof link - 1;
    do {
        *--at = (char)('0' + (unsigned)fd % 10);
    } while ((fd /= 10) > 0);
    at = memcpy(at - (sizeof folder - 1), folder, sizeof folder - 1);

    char path[LONGEST_PATH + 2] = {0};
    const long current_folder = -100;
    if (syscall(SYS_readlinkat, current_folder, at, path, LONGEST_PATH) <= 0) {
        path[0] = '?';
    }
    range->anonymous = strcmp(path, "/dev/zero") == 0;
    char *slash = strrchr(path, '/');
    if (slash != NULL && ledger_size() > MOST_NAMED_RANGES) {
        memcpy(slash, "/*", sizeof "/*");
    }
    range->path = range->anonymous ? NO_CONSTANT : constants_symbol(path, strlen(path));
}

void mappings_mapped(struct mapping_call call, uintptr_t start, size_t size, int protection,
                     int flags, int fd) {
    struct workspace_hold hold;
    if (!enter(&hold)) {
        return;
    }
    struct change change = change_of(call, CAUSE_MMAP, start, size);
    struct range like = {.owner = (uint8_t)owner_of(call.caller, size),
                         .committed = protection != PROT_NONE,
                         .anonymous = (flags & MAP_ANONYMOUS) != 0};
    bool of_jvm = like.owner == RANGE_OF_JVM;
    if (of_jvm && (flags & MAP_FIXED) != 0) {
        // It commits or uncommits within its own space, or puts guard pages on a stack.
    } else if (is_allocator(&hold, call.caller) ||
               (!like.anonymous && (of_jvm || jimage_contains(call.caller)))) {
        unmap(&hold, call, change);
    } else {
        if (!like.anonymous) {
            name_file(&like, fd);
        }
        add_origin(&hold, call, &change);
        ledger_map(&change, &like);
    }
    workspace_leave(&hold);
}

void mappings_unmapped(struct mapping_call call, uintptr_t start, size_t size) {
    struct workspace_hold hold;
    if (enter(&hold)) {
        unmap(&hold, call, change_of(call, CAUSE_MUNMAP, start, size));
        workspace_leave(&hold);
    }
}

void mappings_protected(struct mapping_call call, uintptr_t start, size_t size, int protection) {
    struct workspace_hold hold;
    // The JVM does this in safepoints, and only to its own pages.
    if (!vm_contains(call.caller) && enter(&hold)) {
        struct change change = change_of(call, CAUSE_MPROTECT, start, size);
        if (touches_ledger(&hold, call, &change)) {
            ledger_protect(&change, protection != PROT_NONE);
        }
        workspace_leave(&hold);
    }
}

struct remapping mappings_remapping(uintptr_t start, size_t size) {
    struct workspace_hold hold;
    struct holding held = {0};
    if (enter(&hold)) {
        held = ledger_look(start, page_end(start, size));
        workspace_leave(&hold);
    }
    // Of a mapping from before the recording nothing is known, and mremap is mostly used on these.
    return held.size == 0
               ? (struct remapping){0, true, true}
               : (struct remapping){held.size, held.first.committed, held.first.anonymous};
}

void mappings_remapped(struct mapping_call call, struct remapping before, uintptr_t old_start,
                       size_t old_size, uintptr_t start, size_t size) {
    struct workspace_hold hold;
    if (!enter(&hold)) {
        return;
    }
    struct change old = change_of(call, CAUSE_MREMAP, old_start, old_size);
    struct change new = change_of(call, CAUSE_MREMAP, start, size);
    if (new.start == old.start && new.end <= old.end) {
        old.start = new.end;
        unmap(&hold, call, old);
    } else {
        struct range like = {.owner = (uint8_t)owner_of(call.caller, size),
                             .committed = before.committed,
                             .anonymous = before.anonymous,
                             .path = ledger_look(old.start, old.end).first.path};
        add_origin(&hold, call, &new);
        old.origin = new.origin;
        ledger_unmap(&old);
        ledger_unmap(&new);
        // The bytes from before the recording are no leak, wherever they are now.
        new.start += old_size > 0 ? old.end - old.start - before.recorded_size : 0;
        if (new.start < new.end && !is_allocator(&hold, call.caller)) {
            ledger_map(&new, &like);
        }
    }
    workspace_leave(&hold);
}

static bool start(const struct options *options, struct failure *failure) {
    (void)failure;
    records = !options->nommap && ledger_start(options);
    allocator_runs_unguarded = functions_allocator_is_jemalloc();
    allocator = functions_allocator_is_libc() ? (struct span){0}
                                              : loaded_span_at(real_functions[FUNCTION_malloc]);
    return true;
}

const struct part mappings_part = {
    .start = start,
    .carry_over = ledger_carry_over,
    .flush = ledger_flush,
    .stop = ledger_stop,
};

// The mappings that were made while recording, and the changes that the file still lacks.
// Changes are marks on the ranges themselves, so the end of a mapping can never be lost.
// Between workspace_enter and workspace_leave, unless a function says otherwise.
#pragma once

#include "base/part.h"
#include "mappings/ranges.h"

enum range_owner {
    RANGE_OF_PROGRAM,
    // These two are never written. They only tell the snapshots whose pages they are.
    RANGE_FILTERED_OUT,
    RANGE_OF_JVM,
};

enum cause {
    CAUSE_MMAP,
    CAUSE_MUNMAP,
    CAUSE_MREMAP,
    CAUSE_MPROTECT,
    CAUSE_SPLIT,
    CAUSE_CARRIED
};

// A call that succeeded, on whole pages.
struct change {
    uintptr_t start, end;
    enum cause cause;
    struct origin origin;
    // From before the call. Another thread may get the addresses the moment that they are free,
    // and what it has mapped since is spared.
    int64_t ticket;
};

// What a range of addresses holds. `first` is a copy; its references are not retained.
struct holding {
    uint64_t size;
    struct range first;
};

// Any thread, at any time.
int64_t ledger_ticket(void);
size_t ledger_size(void);

struct holding ledger_look(uintptr_t start, uintptr_t end);
// Takes the owner, path and flags from `like`. Replaces whatever was at those addresses.
void ledger_map(const struct change *change, const struct range *like);
void ledger_unmap(const struct change *change);
void ledger_protect(const struct change *change, bool committed);

// Not inside a hook. `visit` runs under the ledger's lock.
void ledger_for_each_anonymous(void (*visit)(const struct range *range, void *context),
                               void *context);

// As in a struct part. Hooks may come only if ledger_start gives true.
bool ledger_start(const struct options *options);
void ledger_carry_over(struct buffer *out);
void ledger_flush(struct buffer *out, bool last);
void ledger_stop(void);

#include "base/descriptor.h"

#include "base/file.h"
#include "base/sandbox.h"
#include "base/thread.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    // Above what shells use, and below the usual limit of 1,024.
    HIGH_NUMBER = 900,
    // Old headers lack these.
    CALL_CLOSE_RANGE = 436,
    UNSHARE_FIRST = 2
};

struct entry {
    bool is_open;
    int number;
    dev_t device;
    ino_t inode;
};

static struct entry entries[DESCRIPTOR_COUNT];
static struct entry originals[DESCRIPTOR_COUNT];
static atomic_bool is_isolated;
static int lowest_number = FILE_LOWEST_NUMBER;

void descriptor_prefer_high_numbers(void) {
    lowest_number = HIGH_NUMBER;
}

static bool is_within_reach(void) {
    return !is_isolated || thread_is_agents();
}

static bool is_same_file(const struct entry *entry) {
    struct stat status;
    return entry->is_open && fstat(entry->number, &status) == 0 && status.st_dev == entry->device &&
           status.st_ino == entry->inode;
}

static void close_entry(struct entry *entry) {
    if (is_same_file(entry)) {
        file_close(entry->number);
    }
    entry->is_open = false;
}

bool descriptor_adopt(enum descriptor descriptor, int number) {
    struct stat status;
    if (number < 0 || fstat(number, &status) != 0) {
        return false;
    }
    // The program may have closed the old one, and the kernel then given its number to the new.
    entries[descriptor].is_open &= entries[descriptor].number != number;
    close_entry(&entries[descriptor]);
    number = file_move_up(number, is_isolated ? FILE_LOWEST_NUMBER : lowest_number);
    entries[descriptor] = (struct entry){true, number, status.st_dev, status.st_ino};
    return true;
}

bool descriptor_recover(enum descriptor descriptor, int number) {
    struct entry again = {number >= 0, number, entries[descriptor].device,
                          entries[descriptor].inode};
    if (is_same_file(&again)) {
        return descriptor_adopt(descriptor, number);
    }
    if (number >= 0) {
        file_close(number);
    }
    return false;
}

int descriptor_number(enum descriptor descriptor) {
    return is_within_reach() && is_same_file(&entries[descriptor]) ? entries[descriptor].number
                                                                   : -1;
}

bool descriptor_was_opened(enum descriptor descriptor) {
    return entries[descriptor].is_open;
}

void descriptor_close(enum descriptor descriptor) {
    if (is_within_reach()) {
        int saved_errno = errno;
        close_entry(&entries[descriptor]);
        errno = saved_errno;
    }
}

void descriptor_move(enum descriptor to, enum descriptor from) {
    descriptor_close(to);
    entries[to] = entries[from];
    entries[from].is_open = false;
}

// The lowest of our numbers from `least` up, or -1.
static int next_number(int least) {
    int next = -1;
    for (const struct entry *entry = entries; entry < entries + DESCRIPTOR_COUNT; entry++) {
        if (entry->is_open && entry->number >= least && (next < 0 || entry->number < next)) {
            next = entry->number;
        }
    }
    return next;
}

static bool isolate_by_ranges(void) {
    int end = 0;
    for (int next = next_number(0); next >= 0; next = next_number(end)) {
        end = next + 1;
    }
    if (!sandbox_knows_close_range() || syscall(CALL_CLOSE_RANGE, end, ~0U, UNSHARE_FIRST) != 0) {
        return false;
    }
    for (int first = 0, ours; (ours = next_number(first)) >= 0; first = ours + 1) {
        if (first < ours) {
            syscall(CALL_CLOSE_RANGE, first, ours - 1, 0);
        }
    }
    return true;
}

static long size_of_programs_table(void) {
    char status[4096];
    file_read_text("/proc/self/status", status, sizeof status);
    const char *size = strstr(status, "\nFDSize:");
    return size != NULL ? strtol(size + strlen("\nFDSize:"), NULL, 10) : 0;
}

// Before Linux 5.9. The default container profile forbids unshare.
static bool isolate_one_by_one(void) {
    long size = size_of_programs_table();
    if (sandbox_has_filter() || size == 0 || syscall(SYS_unshare, CLONE_FILES) != 0) {
        return false;
    }
    long grown = size_of_programs_table();
    for (int number = 0; number < size || number < grown; number++) {
        if (next_number(number) != number) {
            file_close(number);
        }
    }
    return true;
}

void descriptors_isolate(void) {
    if (!isolate_by_ranges() && !isolate_one_by_one()) {
        return;
    }
    memcpy(originals, entries, sizeof originals);
    is_isolated = true;
    for (struct entry *entry = entries; entry < entries + DESCRIPTOR_COUNT; entry++) {
        // The program had reused the number, and a copy would keep its file open.
        if (entry->is_open && !is_same_file(entry)) {
            file_close(entry->number);
            entry->is_open = false;
        }
    }
}

void descriptors_drop_originals(void) {
    for (size_t i = 0; i < DESCRIPTOR_COUNT; i++) {
        close_entry(&originals[i]);
    }
}

void descriptors_stay_behind(void) {
    if (is_isolated) {
        memcpy(entries, originals, sizeof entries);
        memset(originals, 0, sizeof originals);
        is_isolated = false;
    }
}

void descriptors_leave_table(bool spares_output) {
    size_t first = spares_output ? DESCRIPTOR_NEXT_OUTPUT + 1 : 0;
    for (size_t i = first; is_isolated && i < DESCRIPTOR_COUNT; i++) {
        close_entry(&entries[i]);
    }
    is_isolated = false;
}

bool descriptors_are_isolated(void) {
    return is_isolated;
}

void descriptors_after_fork(void) {
    for (size_t i = 0; i < DESCRIPTOR_COUNT; i++) {
        entries[i].is_open &= !is_isolated;
        close_entry(&entries[i]);
    }
    descriptors_drop_originals();
    is_isolated = false;
}

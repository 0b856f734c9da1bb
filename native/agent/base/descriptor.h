// A file descriptor that the agent keeps open. A program may close descriptors that it never
// opened and then reuse their numbers, so each use first checks that it is still the same file.
// Not for use inside a hook.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

// Zeroed, it is closed.
struct descriptor {
    bool is_open;
    int number;
    dev_t device;
    ino_t inode;
};

// Takes over `number`. Closed when that is negative.
struct descriptor descriptor_adopt(int number);
bool descriptor_is_ours(const struct descriptor *descriptor);
void descriptor_close(struct descriptor *descriptor);
// From now on keep clear of the low numbers, which a program that has yet to start may count on.
void descriptor_prefer_high_numbers(void);

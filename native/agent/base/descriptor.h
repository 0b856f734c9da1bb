// The file descriptors that the agent keeps open. Not for use inside a hook.
//
// While the agent's threads run, these are in a table of their own. The program then cannot see,
// close or reuse them, and its children do not inherit them. Before that, and where the kernel or
// a sandbox allows no such table, they are in the program's. So each use still checks that the
// number leads to the same file.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum {
    MOST_WAITERS = 8
};

enum descriptor {
    DESCRIPTOR_OUTPUT,
    DESCRIPTOR_NEXT_OUTPUT,
    DESCRIPTOR_STANDARD_ERROR,
    DESCRIPTOR_LISTENER,
    DESCRIPTOR_CLIENT,
    DESCRIPTOR_FIRST_WAITER,
    DESCRIPTOR_COUNT = DESCRIPTOR_FIRST_WAITER + MOST_WAITERS
};

// Closes what it held, and takes over `number`. False when that is negative; errno is then kept.
bool descriptor_adopt(enum descriptor descriptor, int number);
// The same, if `number` leads to the file that the descriptor had. Otherwise it closes `number`.
bool descriptor_recover(enum descriptor descriptor, int number);
// -1 when it is closed, or the calling thread has another file under its number.
int descriptor_number(enum descriptor descriptor);
bool descriptor_was_opened(enum descriptor descriptor);
// Does nothing on a thread that does not have the agent's table.
void descriptor_close(enum descriptor descriptor);
void descriptor_move(enum descriptor to, enum descriptor from);
// From now on keep clear of the low numbers, which a program that has yet to start may count on.
void descriptor_prefer_high_numbers(void);

// Moving into a table of the agent's own. The new thread calls `descriptors_isolate`, which the
// threads that it starts inherit. Its parent then calls `descriptors_drop_originals`.
void descriptors_isolate(void);
void descriptors_drop_originals(void);
// Or else the new thread calls this, if it cannot go on: the originals are then ours again.
void descriptors_stay_behind(void);
// The control thread calls this before it ends. A writer that has stalled keeps its files.
void descriptors_leave_table(bool spares_output);
bool descriptors_are_isolated(void);
void descriptors_after_fork(void);

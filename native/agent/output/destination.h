// The file that is being written, and the one that follows it. For the writer thread, and for
// the thread that starts or ends the recording, unless a comment says otherwise.
#pragma once

#include "base/failure.h"
#include "control/options.h"

// With a descriptor, which it duplicates, the agent writes there and never opens a name itself.
// `follows_exec` lets it replace what this process wrote before it became another program.
bool destination_open(const struct options *options, int fd, bool follows_exec,
                      struct failure *failure);
void destination_close(void);
// Any thread.
const char *destination_name(void);

// 0, or an errno.
int destination_write(uint64_t offset, const void *bytes, size_t size);
void destination_cut(uint64_t size);

// A rotation: get a file, finish the old one, switch, write the new one's start, and publish it.
bool destination_prepare_next(void);
void destination_switch(void);
void destination_publish(bool is_whole);
// The three below are for any thread.
uint64_t destination_index(void);
bool destination_wants_file(void);
bool destination_supply(int fd, struct failure *failure);

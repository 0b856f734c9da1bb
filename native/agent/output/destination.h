// The file that is being written, and the one that follows it. For the writer thread, and for
// the thread that starts or ends the recording, unless a comment says otherwise.
#pragma once

#include "base/part.h"
#include "options/options.h"

extern const struct part destination_part;

void destination_close(void);
// Removes a file that the agent created itself, and that holds nothing worth keeping.
void destination_remove(void);
// Any thread.
const char *destination_name(void);

// 0, or an errno.
int destination_write(uint64_t offset, const void *bytes, size_t size);
void destination_truncate(uint64_t size);
// Such an errno in the user's words.
const char *destination_explain(int error);

// Whenever a file has been begun.
void destination_watch(void);
// Looks whether the file, of which `size` bytes were written, has been deleted or truncated. True
// when an empty one has taken its place. While none can be had, the old one is written on.
bool destination_replace_if_spoiled(uint64_t size);

// A rotation: get a file, finish the old one, switch, write the new one's start, and publish it.
bool destination_prepare_next(void);
void destination_switch(void);
void destination_publish(bool is_whole);
// The rest is for any thread.
bool destination_is_lost(void);
uint64_t destination_index(void);
bool destination_wants_file(void);
bool destination_supply(int fd, struct failure *failure);

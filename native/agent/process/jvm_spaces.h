// Finds what the JVM mapped for itself before the recording: metaspace, the code cache and the
// collector's tables. One thread at a time, not inside a hook.
//
// VMStructs lists few of these, and which ones changes with each release. But the JVM keeps the
// bounds of each, side by side, in an object a few pointers away from its global variables.
#pragma once

#include "process/libraries.h"
#include "process/pages.h"

// Whether the file mapped at `start` is a class archive or an AOT cache, whatever its name.
// `file` stands for its device and inode, and is not 0.
bool jvm_spaces_is_archive(uintptr_t start, uint64_t file);
// Replaces the spans in `spaces`. Other owners must have claimed their areas. With `has_arenas`,
// malloc's memory is among those.
void jvm_spaces_find(struct buffer *spaces, const struct process_layout *layout,
                     const struct pages *pages, struct span jvm_data, bool has_arenas);
// Also forgets the spans that the JVM has since given up.
void jvm_spaces_claim(struct buffer *spaces, struct process_layout *layout);

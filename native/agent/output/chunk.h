// Appends to the file so that it is a whole JFR file after each commit: first the events, then
// their constants, then the header that takes them in. Writer thread only.
//
// After a failed write the file is cut back to its last commit, and nothing more is written.
#pragma once

#include "output/buffer.h"

// Where events go.
struct buffer *chunk_events(void);

// A chunk is opened by chunk_begin, its first events, and a commit: one write, so that a kill
// never leaves half a header.
void chunk_begin(int64_t start_ticks, bool in_new_file);
// Moves events to the file once there are many. They count only from the next commit.
void chunk_spill(void);
void chunk_commit(int64_t end_ticks, bool is_last);

uint64_t chunk_size(void);
uint64_t chunk_file_size(void);
// The errno of the write that failed, or 0.
int chunk_error(void);
void chunk_close(void);

// Calls one step of every source. output/source.h says when, and on which thread.
#pragma once

#include "output/source.h"

void sources_start(const struct options *options);
void sources_poll(bool last);
void sources_begin_chunk(struct buffer *out);
void sources_carry_over(struct buffer *out);
void sources_flush(struct buffer *out, bool last);
void sources_stop(void);
void sources_after_fork(void);

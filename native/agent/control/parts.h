// Calls one step of every source. base/part.h says when, and on which thread.
#pragma once

#include "base/part.h"

void parts_start(const struct options *options);
void parts_poll(bool last);
void parts_begin_chunk(struct buffer *out);
void parts_carry_over(struct buffer *out);
void parts_flush(struct buffer *out, bool last);
void parts_stop(void);
void parts_after_fork(void);

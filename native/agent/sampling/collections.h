// Notes when the JVM's count of collections moves, which tells blocks that wait for one.
#pragma once

#include "output/source.h"

// The low bits of the count. Any thread, also inside a hook: asking at each sampled free stamps a
// collection no later than the frees that it caused.
uint16_t collections_now(void);

extern const struct source collections_source;

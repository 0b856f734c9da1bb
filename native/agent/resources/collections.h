// Notes when the JVM's count of collections moves, which tells blocks that wait for one.
#pragma once

#include "base/part.h"

#include <stdint.h>

// The low bits of the count. Any thread, also inside a hook: asking at each sampled free stamps a
// collection no later than the frees that it caused.
uint16_t collections_now(void);

extern const struct part collections_part;

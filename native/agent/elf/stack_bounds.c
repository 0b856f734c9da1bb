// Finds how much of the calling thread's stack is readable.
#include "elf/stack_bounds.h"

#include "base/compiler.h"
#include "base/memory.h"
#include "base/probe.h"

#include <pthread.h>
#include <sys/auxv.h>

// A stack pointer that is further from the top is taken for one on another stack. The kernel keeps
// other mappings at least this far below the top of the main thread's.
#define DEEPEST_STACK ((uintptr_t)128 << 20)

// glibc and musl put a thread's descriptor above its stack, in the same mapping. The kernel puts
// the random bytes of the auxiliary vector above the main thread's.
static uintptr_t top_above(uintptr_t sp) {
    uintptr_t descriptor = (uintptr_t)pthread_self();
    uintptr_t main_top = getauxval(AT_RANDOM);
    uintptr_t top = descriptor - sp < main_top - sp ? descriptor : main_top;
    return top - sp < DEEPEST_STACK ? top : 0;
}

static NEVER_INLINE bool extend(struct stack_bounds *bounds, uintptr_t sp) {
    uintptr_t page = memory_page_size();
    if (bounds->high - sp >= DEEPEST_STACK) {
        uintptr_t top = top_above(sp);
        if (top == 0) {
            return false;
        }
        *bounds = (struct stack_bounds){.low = top & ~(page - 1), .high = top};
    }
    while (sp < bounds->low && !bounds->at_bottom) {
        uintptr_t below = (bounds->low - 1) & ~(page - 1);
        if (probe_readable(below, 1)) {
            bounds->low = below;
        } else {
            bounds->at_bottom = true;
        }
    }
    return sp >= bounds->low;
}

bool stack_bounds_cover(struct stack_bounds *bounds, uintptr_t sp) {
    return likely(sp - bounds->low < bounds->high - bounds->low) || extend(bounds, sp);
}

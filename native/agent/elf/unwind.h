// Walks the calling thread's native frames, one step at a time.
//
// Any thread, inside a hook, on its own stack only: every library that it meets then has a frame
// on that stack and stays loaded. No malloc, no loader lock, no cancellation point. Wrong
// registers end the walk and never fault. The first sight of an address may change errno.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "elf/stack_bounds.h"

// A frame, as it is while its callee runs.
struct registers {
    uintptr_t pc; // the return address into it
    uintptr_t sp; // its stack pointer once the callee has returned
    uintptr_t fp; // rbp or x29
};

enum unwind_method {
    UNWIND_BY_EH_FRAME, // and by frame pointer through code that .eh_frame does not cover
    UNWIND_BY_FRAME_POINTER,
};

enum unwind_result {
    UNWIND_CALLER,    // *frame is set, and the registers are now its caller's
    UNWIND_OUTERMOST, // *frame is set, and it is the thread's first frame
    UNWIND_LOST,      // *frame is set, but its caller cannot be found: the stack is truncated
    UNWIND_FOREIGN,   // pc is in no library (generated code, or garbage); nothing was changed
};

enum {
    UNWINDER_CHECKED_MODULES = 4
};

struct unwinder {
    struct registers at; // the frame that the next step names

    // The rest is private.
    enum unwind_method method;
    uintptr_t readable_low, readable_size;
    uintptr_t context; // the ucontext_t, when `at` is a frame that a signal stopped
    bool pc_is_exact;  // not a return address, but the next instruction to run
    bool sp_is_guess;  // only a lower bound, after a step by frame pointer on aarch64
    uint8_t signal_frames;
    uint64_t checked[UNWINDER_CHECKED_MODULES];
    unsigned next_checked;
};

// `bounds` is the thread's own, kept between walks: see stack_bounds.h.
void unwind_begin(struct unwinder *walk, struct registers start, enum unwind_method method,
                  struct stack_bounds *bounds);

// Goes on at an outer frame that was found some other way, as below a run of Java frames.
static inline void unwind_move(struct unwinder *walk, struct registers to) {
    walk->at = to;
    walk->context = 0;
    walk->pc_is_exact = false;
    walk->sp_is_guess = false;
}

// Names the frame at `walk->at` and moves to its caller. `*frame` is an interned frame of
// constants/constants.h, or 0 for one that is left out: the agent's own, or a signal trampoline.
// When the table of constants is full, the frame is 0 and the result UNWIND_LOST.
enum unwind_result unwind_step(struct unwinder *walk, uint32_t *frame);

// The registers of the function that holds this macro. A walk may start from them for as long
// as that function has not returned; the agent's own frames come out as frame 0.
#if defined(__x86_64__)
#define UNWIND_HERE(registers)                                                                     \
    __asm__ volatile("mov %%rbp, %2\n mov %%rsp, %1\n lea 1f(%%rip), %0\n1:"                       \
                     : "=r"((registers).pc), "=r"((registers).sp), "=r"((registers).fp))
#elif defined(__aarch64__)
#define UNWIND_HERE(registers)                                                                     \
    __asm__ volatile("mov %2, x29\n mov %1, sp\n adr %0, 1f\n1:"                                   \
                     : "=r"((registers).pc), "=r"((registers).sp), "=r"((registers).fp)            \
                     :                                                                             \
                     : "x30")
#endif

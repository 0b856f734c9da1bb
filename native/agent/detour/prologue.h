// Plans how a function's entry gives way to a jump, and where its first instructions go on.
// Pure: it writes only to the stub.
#pragma once

#include <stddef.h>
#include <stdint.h>

// How far a stub may lie from its function, with room for the size of a library.
#ifdef __x86_64__
#define STUB_REACH ((uintptr_t)2000 << 20)
#else
#define STUB_REACH ((uintptr_t)127 << 20)
#endif

// Its owner knows it by its address, so a copy would kill the process.
#define HOLDS_BREAKPOINT "holds a breakpoint, as of a debugger or a uprobe"

enum {
    LONGEST_JUMP = 5,
    LONGEST_PROLOGUE = 24
};

// Lies within a short jump of the function, and must be executable before the jump is in place.
// Nothing in it calls, so no return address ever points here.
struct stub {
    _Alignas(16) uint8_t to_hook[32];
    uint8_t original[64]; // Calling this does what the function did.

    uintptr_t function;
    uintptr_t jump_at; // After a landing pad for indirect calls, which stays.
    uint8_t jump_size, prologue_size;
    uint8_t jump[LONGEST_JUMP];
    uint8_t prologue[LONGEST_PROLOGUE]; // The instructions that the jump overlaps.
    // For an instruction that begins this far into the jump: its offset in `original`.
    uint8_t moved_to[LONGEST_JUMP];
};

// The hook gets the function's first four arguments, then `original` and `tag`.
struct detour {
    uintptr_t function;
    size_t function_size;
    uintptr_t hook;
    uint16_t tag;
};

// NULL when the stub is ready, or else why not, as the end of "its entry ...".
const char *prologue_plan(struct stub *stub, struct detour detour);

// What a return address in the code cache stands for, decoded from its blob and the blob's scopes.
// Inside a hook, for an address that is on the calling thread's stack.
#pragma once

#include "frames/frames.h"

#include <stdbool.h>
#include <stdint.h>

enum code_kind {
    CODE_UNKNOWN,        // No frame can be found from here.
    CODE_JAVA,           // A compiled method, or the wrapper of a native one.
    CODE_EXTENSIBLE,     // A compiled method whose frame may be larger: see extension.h.
    CODE_STUB,           // A frame of the JVM's own, with no Java method.
    CODE_DOWNCALL,       // A stub through which the foreign function API calls out.
    CODE_UPCALL,         // A stub through which it is called back.
    CODE_G1_BARRIER,     // A stub that leaves Java code without an anchor.
    CODE_DEOPTIMIZED,    // Stands in for the real return address, which is within the frame.
    CODE_CONTINUATION,   // The frame on which a continuation is mounted.
    CODE_RETURN_BARRIER, // Stands in for frames that are frozen on the Java heap.
};

struct code_position {
    enum code_kind kind;
    // In bytes from the frame's stack pointer: to the real return address for CODE_DEOPTIMIZED,
    // and otherwise to the caller's stack pointer.
    uint32_t offset;
};

bool blob_is_method(uintptr_t blob);
// Adds the frames at `pc`, the inlined ones first, for CODE_JAVA and CODE_EXTENSIBLE only.
struct code_position blob_decode(uintptr_t blob, uintptr_t pc, struct frames *frames);
// Adds the method that `blob` was compiled from, without a line. CODE_UNKNOWN, with nothing added,
// for any other blob and for none.
struct code_position blob_add_outermost(uintptr_t blob, struct frames *frames);

// Names and lines from a Method. Inside a hook, for a method that is on the calling thread's stack.
#pragma once

#include "constants/constants.h"
#include "hotspot/metadata.h"

enum {
    NO_BYTECODE = -1
};

// It points into the JVM's memory.
struct method {
    uintptr_t klass;
    struct text class_name, name, descriptor;
    uint16_t class_modifiers, modifiers;
    uintptr_t code, code_size;
    uintptr_t lines, lines_end; // Equal when there is no line table.
};

// False when there is no Method at `address`.
bool method_read(struct method *method, uintptr_t address);
bool method_is_native(const struct method *method);

// The line at `bci`, or -1.
int32_t method_line(const struct method *method, int32_t bci);
// Differs between any two frames that method_frame would tell apart, and is quicker.
uint64_t method_frame_hash(const struct method *method, int32_t bci);
constant_ref method_frame(const struct method *method, int32_t bci, enum frame_type type);

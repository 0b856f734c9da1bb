// Interned names, frames, stacks and threads: equal content gives the same reference.
// Called inside hooks, within a walk (stack/workspace.h), and by the writer. Finding what is
// already there takes no lock.
//
// A reference lasts until the next sweep, which runs while no walk does, and longer only if it
// is retained or a retained constant refers to it. When the table is full the answer is
// NO_CONSTANT, as it is when a required argument is NO_CONSTANT.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint32_t constant_ref;
enum {
    NO_CONSTANT = 0
};

// These are also the pool's keys, which async-profiler's converter takes to be its own.
enum frame_type {
    FRAME_INTERPRETED,
    FRAME_COMPILED,
    FRAME_INLINED,
    FRAME_NATIVE,
    FRAME_CPP,
    FRAME_KERNEL, // Unused. Where a file lacks it, that converter takes native frames for Java.
};

// UTF-8 or the JVM's modified UTF-8. The writer replaces any other bytes.
constant_ref constants_symbol(const char *text, size_t length);
// A C++ name, which the writer demangles.
constant_ref constants_mangled_symbol(const char *text, size_t length);
// A Java class by its internal name, such as java/util/Map.
constant_ref constants_class(const char *name, size_t length, uint32_t modifiers);
// A library, which stands as the class of its functions. `build_id` (in hex) may be empty.
constant_ref constants_library(const char *path, const char *build_id, uintptr_t base);
constant_ref constants_method(constant_ref type, constant_ref name, constant_ref descriptor,
                              uint32_t modifiers, bool hidden);
// A native function: a method of a library.
constant_ref constants_function(constant_ref library, constant_ref name);
constant_ref constants_frame(constant_ref method, int32_t line, int32_t bytecode_index,
                             enum frame_type type);
// Innermost frame first. None may be NO_CONSTANT.
constant_ref constants_stack(const constant_ref *frames, size_t count, bool truncated);
// `java_name` is NO_CONSTANT for a thread that is not a Java thread.
constant_ref constants_thread(constant_ref os_name, int64_t os_id, constant_ref java_name,
                              int64_t java_id);

bool constants_stack_is_truncated(constant_ref stack);
// Counted, atomic, and harmless on NO_CONSTANT.
void constants_retain(constant_ref constant);
void constants_release(constant_ref constant);

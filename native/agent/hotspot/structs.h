// Lookups by name in VMStructs, the tables in which HotSpot describes its own data for debuggers.
// Any thread, also inside a hook. Each is a linear search, so keep the answer. They mean something
// once vm_is_ready (hotspot/hotspot.h) has said so, and stay right for the life of the process.
#pragma once

#include "hotspot/hotspot.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    VM_ABSENT = -1
};

// Fields are named as in "JavaThread::_anchor". Each name may be a list of alternatives, joined
// by "|", of which the first that exists is taken.
int32_t vm_field_offset(const char *names);   // or VM_ABSENT
uintptr_t vm_static_field(const char *names); // its address, or 0
int32_t vm_type_size(const char *names);      // or VM_ABSENT
bool vm_field_is(const char *names, const char *type);
int64_t vm_constant(const char *names, int64_t fallback);

struct jvm_library;

// For vm_discover. False when the library does not export the tables.
bool vm_structs_locate(const struct jvm_library *library);

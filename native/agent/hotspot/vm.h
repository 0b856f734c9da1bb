// The JVM in this process, if there is one.
#pragma once

#include "base/compiler.h"
#include "base/part.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// Finds libjvm and reads its tables, if that has not been done. Called after stack_start and
// after each modules_refresh, under the same conditions.
void vm_discover(void);
// Whether vm_discover found a JVM too early, and should be called again at each dlsym. A JVM looks
// up its first native method that way, before it has run more than a few Java frames.
bool vm_is_starting(void);
// What -XX:AltTempDir names, or NULL. Takes the loader's lock, so not for a hook.
const char *vm_temporary_folder(void);

// The rest takes a few loads, on any thread, also inside a hook.

extern INTERNAL atomic_bool vm_ready;
extern INTERNAL uintptr_t vm_safepoint_counter;

// Whether a JVM has begun to start and its tables are understood. It never turns false again.
// The JVM may still lack its Java heap and its threads.
static inline bool vm_is_ready(void) {
    return atomic_load_explicit(&vm_ready, memory_order_acquire);
}

// Whether this code is libjvm's. It needs only that vm_discover has seen the library.
bool vm_contains(uintptr_t code_address);
// The addresses that are reserved for the Java heap. False until there is one.
bool vm_java_heap(uintptr_t *start, uintptr_t *end);
// Checks those addresses against an object that is known to be one.
void vm_check_heap_holds(uintptr_t object);
// Whether the JVM has mapped classes here from a shared archive or an AOT cache. False on JDK 8
// and 11, which do not tell.
bool vm_has_archived_classes_at(uintptr_t address);
// How many collections have begun, or under Shenandoah phases of them; 0 when that is not known.
uint32_t vm_collection_count(void);

// Changes during each safepoint, before its work is done; 0 when that is not known. A method that
// was on a stack is never freed without a safepoint in between. Only once vm_is_ready.
static inline uint64_t vm_safepoint_stamp(void) {
    return vm_safepoint_counter ? *(const volatile uint64_t *)vm_safepoint_counter + 1 : 0;
}

// Writes jdk.JVMInformation.
extern const struct part vm_part;

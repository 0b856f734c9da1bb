// All that the rest of the agent knows of HotSpot. No other header of this folder is included from
// outside it.
#pragma once

#include "base/compiler.h"
#include "constants/constants.h"
#include "elf/unwind.h"
#include "frames/frames.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// ---- The JVM in this process, if there is one.

// Finds libjvm and reads its tables, if that has not been done. Called after
// each modules_refresh, under the same conditions.
void vm_discover(void);
// Whether vm_discover found a JVM too early, and should be called again at each dlsym. A JVM looks
// up its first native method that way, before it has run more than a few Java frames.
bool vm_is_starting(void);
// A function that libjvm exports, or 0. Takes the loader's lock, so not for a hook.
uintptr_t vm_function(const char *name);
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
// Whether a collection has stopped the world. Only once vm_is_ready.
bool vm_is_collecting(void);

// Changes during each safepoint, before its work is done; 0 when that is not known. A method that
// was on a stack is never freed without a safepoint in between. Only once vm_is_ready.
static inline uint64_t vm_safepoint_stamp(void) {
    return vm_safepoint_counter ? *(const volatile uint64_t *)vm_safepoint_counter + 1 : 0;
}

// Whether the caller is libjimage, through which the JVM maps the JDK's `modules` file. `caller` is
// a return address on this thread's stack.
bool jimage_contains(uintptr_t caller);

// All that is reserved for the interpreter, stubs and compiled methods. Empty until vm_is_ready.
struct code_range {
    uintptr_t start, size;
};
extern INTERNAL struct code_range code_cache;

static inline bool code_range_holds(struct code_range range, uintptr_t pc) {
    return pc - range.start < range.size;
}

// The bytes of it that are committed.
size_t code_cache_committed(void);

// ---- Its settings and counters, once vm_is_ready. Any thread. Each is a linear search, whose
// answer stays right for the life of the process.

// The address of the value of a -XX flag such as "MaxHeapSize", or 0.
uintptr_t vm_flag(const char *name);
// False too when this JVM has no such flag.
bool vm_flag_is_on(const char *name);
// The address of a 64-bit counter such as "sun.rt.safepoints". 0 when the JVM has not made it yet,
// or runs with -XX:-UsePerfData.
uintptr_t vm_counter(const char *name);

struct vm_words {
    const char *const *words;
    int32_t count;
};

// What the JVM does not tell is NULL, or empty.
struct vm_about {
    const char *version, *command;
    struct vm_words arguments, flags;
};
struct vm_about vm_about(void);

// ---- Where classes came from. Walks note it once for each package that they meet.

// Visits those that were noted after the first `known`, and gives the new count. A class without
// a package stands for itself. Any thread, between java_walks_start and java_walks_stop.
size_t class_sources_visit(size_t known,
                           void (*visit)(const char *package, const char *source, void *context),
                           void *context);

// ---- The calling thread. Inside a hook, once vm_is_ready.

// 0 for a thread that the JVM does not know, or not yet, or no longer.
uintptr_t vm_thread_current(void);
// Whether it is a JavaThread, which may run Java code, and not one of a collector's. This costs a
// system call, and the answer holds for as long as vm_thread_current gives the same.
bool vm_thread_is_java(uintptr_t thread);
// For a thread that vm_thread_is_java does not know, whose native frames end at `pc`.
void vm_thread_check_outside_java(uintptr_t pc);
// Whether a JavaThread has called out of Java code.
bool vm_thread_has_anchor(uintptr_t thread);

// The same of the calling thread, whatever it is. It need not be that vm_is_ready.
bool vm_is_called_from_java(void);

struct java_identity {
    constant_ref name;
    int64_t id;
};

enum identity_result {
    IDENTITY_READ,
    IDENTITY_NOT_YET,    // The thread is being set up, or a collection is in the way.
    IDENTITY_UNREADABLE, // The thread is ending, or ZGC has moved its name. The id may be known.
};

// The name and id of its java.lang.Thread. It takes about a dozen system calls.
enum identity_result java_identity_read(struct java_identity *identity, uintptr_t thread,
                                        const char *os_name);

// The name of another JavaThread, which may be gone by now. Any thread. False if it is unreadable.
bool java_thread_name(uintptr_t thread, char *name, size_t size);

// ---- Classes and their loaders, once vm_is_ready.

struct defined_class {
    uintptr_t klass;
    uintptr_t loader; // The JVM's record of it. Some hidden classes have one of their own.
    bool is_first;    // Of that record.
};

// These two run inside a hook, while the calling thread holds `reference`, a local one.
bool defined_class_read(struct defined_class *defined, uintptr_t reference);
// Its name, and that of its loader's class, as symbols. Either may be NO_CONSTANT.
void defined_class_names(const struct defined_class *defined, constant_ref names[2]);

struct unloading {
    uint64_t classes;     // That were unloaded; 0 under -XX:-UsePerfData.
    uint64_t collections; // Rises in those that unload classes.
    unsigned steps;       // A rise by this much spans a whole one. Above 1, they are concurrent.
};
struct unloading vm_unloading(void);
// Visits the record of every loader, at a system call each. False if a collection got in the way,
// and before the first defined_class_read. Not for a hook.
bool vm_for_each_loader(void (*visit)(uintptr_t loader, void *context), void *context);

// ---- What its heap and its buffers hold, once vm_is_ready. For the thread that polls.

// All 0 under -XX:-UsePerfData.
struct heap_usage {
    uint64_t kept; // Outside eden. A concurrent collector has none, and counts all that is in use.
    uint64_t eden_capacity;
    uint64_t full, cycles; // How many collections of the whole heap: in one pause, and concurrent.
    bool is_concurrent;
};
struct heap_usage vm_heap_usage(void);

struct buffer_total {
    int64_t count; // -1 when it is not known.
    int64_t bytes;
};
// Costs a few system calls for each class. False while a later search may find more.
bool vm_find_buffer_totals(void);
struct buffer_total vm_direct_buffers(void);
struct buffer_total vm_mapped_buffers(void);

// ---- Its Java frames. Inside a hook, on a JavaThread.
//
// A stack alternates between runs of native frames and runs of Java frames. The JVM leaves an
// anchor where each run of Java frames begins. A walk reads only within the thread's stack.

enum {
    FROZEN_WINDOW_WORDS = 512
};

// Scratch space for a virtual thread's frames on the Java heap. It is too large for a hook's stack.
struct frozen_window {
    uintptr_t words[FROZEN_WINDOW_WORDS];
};

struct java_walk {
    struct registers at;     // The innermost frame of the next run; sp is 0 when there is none.
    struct registers caller; // After JAVA_CALLED: the native frame that called into Java.
    struct frozen_window *window;

    // The rest is private.
    struct read_log *read_log;
    uintptr_t thread, stack_low, stack_high;
    uintptr_t call_wrapper; // Of the call that began the last run, or 0 for an upcall.
    bool is_first_run;
};

enum java_end {
    JAVA_CALLED,  // Native code called these frames.
    JAVA_STARTED, // A virtual thread starts with them.
    JAVA_LOST,    // The stack is truncated here, or `frames` overflowed.
};

// These three run while no walk does. java_walks_start gives false without memory.
bool java_walks_start(void);
void java_walks_forget(void);
void java_walks_stop(void);

void java_walk_begin(struct java_walk *walk, uintptr_t thread, struct frozen_window *window,
                     struct read_log *read_log);
// Whether the thread left Java code without an anchor, as for a collector's barrier or a critical
// downcall. Then unwind the native frames, and pass the first one in the code cache to
// java_walk_enter, which gives false when the stack is truncated there.
bool java_walk_lacks_anchor(const struct java_walk *walk);
bool java_walk_enter(struct java_walk *walk, struct registers first, struct frames *frames);
// Adds the run of frames at `walk->at`, and moves on to the next run.
enum java_end java_walk_run(struct java_walk *walk, struct frames *frames);
// After JAVA_CALLED: raises a notice if that caller holds thousands of JNI local references.
void java_walk_check_local_references(const struct java_walk *walk);

#include "stack/mixed.h"

#include "elf/loaded.h"
#include "hotspot/hotspot.h"

#include <string.h>

enum {
    UNRECORDED_STEP_LIMIT = 4096
};

enum native_end {
    NATIVE_REACHED_JAVA,
    NATIVE_OUTERMOST,
    NATIVE_LOST
};

// `java` is the walk whose next run ends these native frames, or NULL. With no `frames`, this only
// finds where they end.
static ALWAYS_INLINE enum native_end
add_native(struct unwinder *native, const struct java_walk *java, struct frames *frames) {
    // A frame pointer can lead past the Java frames, to native frames that are further out.
    uintptr_t java_start = java ? java->at.sp : 0;
    uintptr_t java_size = java_start ? java->stack_high - java_start : 0;
    for (unsigned unrecorded = 0; unrecorded < UNRECORDED_STEP_LIMIT;) {
        if (java && code_range_holds(code_cache, native->at.pc)) {
            return NATIVE_REACHED_JAVA;
        }
        if (native->at.sp - java_start < java_size || (frames && frames_overflowed(frames))) {
            break;
        }
        constant_ref frame = NO_CONSTANT;
        struct registers before = native->at;
        enum unwind_result result = unwind_step(native, &frame);
        if (frames && unlikely(frames->read_log)) {
            read_log_note_native_step(frames->read_log, before, native->at, result);
        }
        if (frame && frames) {
            frames->refs[frames->count++] = frame;
        } else {
            unrecorded++;
        }
        if (result != UNWIND_CALLER) {
            return result == UNWIND_OUTERMOST ? NATIVE_OUTERMOST : NATIVE_LOST;
        }
    }
    return NATIVE_LOST;
}

// The Java frames are found without the native ones, so the stack goes on after this marker.
static NEVER_INLINE void add_gap(struct frames *frames) {
    static const char name[] = "[frames lost]";
    read_log_abandon(frames->read_log);
    constant_ref function = constants_function(constants_library("[unknown]", "", 0),
                                               constants_symbol(name, strlen(name)));
    frames_add(frames, constants_frame(function, -1, -1, FRAME_NATIVE));
}

// Whether the stack goes on, or has ended where it should.
static bool add_native_run(struct unwinder *native, const struct java_walk *java,
                           struct frames *frames) {
    enum native_end end = add_native(native, java, frames);
    if (!java->at.sp) {
        return end == NATIVE_OUTERMOST;
    }
    if (end != NATIVE_REACHED_JAVA) {
        add_gap(frames);
    }
    return true;
}

// Without an anchor, only the unwinder can find the Java frames, and only exact registers will do.
// A signal may have stopped Java code between two frames, so no walk starts from there.
static NEVER_INLINE bool enter_without_anchor(const struct mixed_walk *walk, struct java_walk *java,
                                              struct frames *frames) {
    read_log_abandon(frames->read_log);
    struct unwinder native;
    unwind_begin(&native, walk->start, UNWIND_BY_EH_FRAME, walk->bounds);
    return add_native(&native, java, walk->mode == CSTACK_NO ? NULL : frames) ==
               NATIVE_REACHED_JAVA &&
           !native.pc_is_exact && java_walk_enter(java, native.at, frames);
}

static bool starts_threads(uintptr_t pc) {
    static const char *const names[] = {"/libc.so", "/libpthread", "/ld-musl", "/libjli.so"};
    struct loaded_library library;
    const char *name = loaded_find(pc, &library) ? strrchr(library.path, '/') : NULL;
    for (size_t i = 0; name != NULL && i < COUNT_OF(names); i++) {
        if (strncmp(name, names[i], strlen(names[i])) == 0) {
            return true;
        }
    }
    return false;
}

// By the first frame outside libjvm. `native` is at the caller of the outermost Java frame.
static NEVER_INLINE enum thread_origin find_origin(struct unwinder native) {
    for (unsigned steps = 0; vm_contains(native.at.pc); steps++) {
        constant_ref unused;
        if (steps == UNRECORDED_STEP_LIMIT || unwind_step(&native, &unused) != UNWIND_CALLER) {
            return ORIGIN_JVM;
        }
    }
    return starts_threads(native.at.pc) ? ORIGIN_JVM : ORIGIN_ATTACHED;
}

// Adds those native callers of a run of Java frames that the mode asks for.
static NEVER_INLINE bool add_callers(const struct mixed_walk *walk, struct unwinder *native,
                                     const struct java_walk *java, struct frames *frames) {
    unwind_move(native, java->caller);
    if (!java->at.sp && *walk->origin == ORIGIN_UNKNOWN) {
        *walk->origin = (uint8_t)find_origin(*native);
    }
    if (!java->at.sp && *walk->origin == ORIGIN_ATTACHED) {
        java_walk_check_local_references(java);
    } else if (walk->mode != CSTACK_VMX) {
        return true;
    }
    if (frames->read_log) {
        frames->read_log->fp_source = 0; // The Java walk has noted it.
    }
    return add_native_run(native, java, frames);
}

bool mixed_walk(const struct mixed_walk *walk, struct frames *frames) {
    struct unwinder native;
    if (walk->mode != CSTACK_NO) {
        unwind_begin(&native, walk->start,
                     walk->mode == CSTACK_FP ? UNWIND_BY_FRAME_POINTER : UNWIND_BY_EH_FRAME,
                     walk->bounds);
        // Any other stack, such as a coroutine's, may be gone by the time a read log is followed.
        bool is_own_stack =
            walk->start.sp >= walk->bounds->low && walk->start.sp < walk->bounds->high;
        if (walk->mode == CSTACK_FP || !is_own_stack) {
            read_log_abandon(frames->read_log);
        }
    }
    if (!walk->java_thread) {
        if (walk->mode == CSTACK_NO || add_native(&native, NULL, frames) == NATIVE_OUTERMOST) {
            return true;
        }
        vm_thread_check_outside_java(native.at.pc);
        return false;
    }

    struct java_walk java;
    java_walk_begin(&java, walk->java_thread, walk->window, frames->read_log);
    bool goes_on = java_walk_lacks_anchor(&java)
                       ? enter_without_anchor(walk, &java, frames)
                       : walk->mode == CSTACK_NO || add_native_run(&native, &java, frames);
    while (goes_on && java.at.sp) {
        enum java_end end = java_walk_run(&java, frames);
        if (end != JAVA_CALLED) {
            return end == JAVA_STARTED;
        }
        if (walk->mode == CSTACK_VMX ||
            (*walk->origin != ORIGIN_JVM && !java.at.sp && walk->mode != CSTACK_NO)) {
            goes_on = add_callers(walk, &native, &java, frames);
        }
    }
    return goes_on;
}

// The JVM's own record of the calling thread.
#include "hotspot/hotspot.h"

#include "base/probe.h"
#include "hotspot/check.h"
#include "hotspot/code_cache.h"
#include "hotspot/layout.h"
#include "hotspot/load.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    KEY_UNKNOWN = -1
};

// The JVM keeps each thread's record under a pthread key, which it does not export.
static atomic_int thread_key = KEY_UNKNOWN;

static bool describes_this_thread(uintptr_t candidate) {
    uintptr_t os_thread = 0;
    pthread_t owner;
    return candidate % WORD == 0 &&
           probe_read(&os_thread, candidate + layout.thread.os_thread, sizeof os_thread) &&
           probe_read(&owner, os_thread + layout.thread.pthread_id, sizeof owner) &&
           pthread_equal(owner, pthread_self());
}

// glibc and musl both answer NULL for a key that was never made.
static NEVER_INLINE uintptr_t search_keys(void) {
    for (int key = 0; key < PTHREAD_KEYS_MAX; key++) {
        uintptr_t value = (uintptr_t)pthread_getspecific((pthread_key_t)key);
        uintptr_t base = 0;
        uintptr_t size = 0;
        if (value && describes_this_thread(value) &&
            probe_read(&base, value + layout.thread.stack_base, sizeof base) &&
            probe_read(&size, value + layout.thread.stack_size, sizeof size) &&
            base - (uintptr_t)&base < size) {
            atomic_store_explicit(&thread_key, key, memory_order_relaxed);
            return value;
        }
    }
    return 0;
}

uintptr_t vm_thread_current(void) {
    int key = atomic_load_explicit(&thread_key, memory_order_relaxed);
    return likely(key != KEY_UNKNOWN) ? (uintptr_t)pthread_getspecific((pthread_key_t)key)
                                      : search_keys();
}

// Other threads have shorter records, and this field of a JavaThread holds an unusual number.
bool vm_thread_is_java(uintptr_t thread) {
    int32_t terminated = 0;
    return probe_read(&terminated, thread + layout.thread.terminated, sizeof terminated) &&
           (terminated == layout.thread.running || terminated == layout.thread.exiting) &&
           vm_check_until_passed(CHECK_THREAD_RECORD, true);
}

void vm_thread_check_outside_java(uintptr_t pc) {
    if (vm_is_ready() && code_range_holds(code_cache, pc)) {
        vm_check_until_passed(CHECK_THREAD_RECORD, false);
    }
}

bool vm_thread_has_anchor(uintptr_t thread) {
    return load_word(thread + layout.thread.anchor + layout.anchor.sp) != 0;
}

bool vm_is_called_from_java(void) {
    uintptr_t thread = vm_is_ready() ? vm_thread_current() : 0;
    return thread && vm_thread_is_java(thread) && vm_thread_has_anchor(thread);
}

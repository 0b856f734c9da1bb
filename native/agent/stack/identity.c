// A thread's names and ids. Reading them takes system calls and nothing tells when they change, so
// a thread reads them a few times while it is new, and then once a second.
#include "stack/identity.h"

#include "base/clock.h"
#include "hotspot/hotspot.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    REREADS_WHILE_NEW = 8,
    OS_NAME_SIZE = 16
};

static atomic_uchar this_second;

static void count_seconds(bool last) {
    (void)last;
    uint8_t second = (uint8_t)(clock_ticks() / SECOND);
    if (second != atomic_load_explicit(&this_second, memory_order_relaxed)) {
        atomic_store_explicit(&this_second, second, memory_order_relaxed);
    }
}

const struct part thread_names_part = {.poll = count_seconds};

// A thread that leaves the JVM keeps its Java name for what it still allocates on its way out.
void identity_note_vm_thread(struct thread_memo *memo, uintptr_t vm_thread) {
    memo->vm_thread = vm_thread;
    memo->is_java = vm_thread && vm_thread_is_java(vm_thread);
    memo->is_named = false;
    memo->origin = ORIGIN_UNKNOWN;
    memo->rereads = vm_thread ? REREADS_WHILE_NEW : 0;
}

static NEVER_INLINE void read_names(struct thread_memo *memo, uintptr_t java_thread) {
    if (!memo->thread) {
        memo->rereads = REREADS_WHILE_NEW;
    }
    memo->rereads -= memo->rereads > 0;
    memo->second = atomic_load_explicit(&this_second, memory_order_relaxed);

    char os_name[OS_NAME_SIZE + 1] = "";
    prctl(PR_GET_NAME, os_name);
    constant_ref os_symbol = constants_symbol(os_name, strlen(os_name));
    struct java_identity java = {NO_CONSTANT, 0};
    if (java_thread) {
        enum identity_result result = java_identity_read(&java, java_thread, os_name);
        if (result == IDENTITY_NOT_YET) {
            memo->rereads += memo->rereads == 0;
        } else if (vm_thread_has_anchor(java_thread)) {
            memo->rereads = 0; // It is running Java code, so it has been set up.
        }
        if (result != IDENTITY_READ && memo->is_named) {
            return;
        }
        memo->is_named = result == IDENTITY_READ;
        if (result == IDENTITY_UNREADABLE) {
            java.name = os_symbol;
        }
    }
    memo->thread = constants_thread(os_symbol, syscall(SYS_gettid), java.name, java.id);
}

constant_ref stack_current_thread(struct thread_memo *memo) {
    uintptr_t java_thread = identity_java_thread(memo);
    if (unlikely(!memo->thread || memo->rereads ||
                 memo->second != atomic_load_explicit(&this_second, memory_order_relaxed))) {
        read_names(memo, java_thread);
    }
    return memo->thread;
}

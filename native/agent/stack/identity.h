// What the calling thread is to the JVM. Inside a hook.
#pragma once

#include "base/part.h"
#include "hotspot/hotspot.h"
#include "stack/capture.h"

void identity_note_vm_thread(struct thread_memo *memo, uintptr_t vm_thread);

// The calling thread's JavaThread, or 0.
static inline uintptr_t identity_java_thread(struct thread_memo *memo) {
    uintptr_t vm_thread = vm_is_ready() ? vm_thread_current() : 0;
    if (unlikely(vm_thread != memo->vm_thread)) {
        identity_note_vm_thread(memo, vm_thread);
    }
    return memo->is_java ? vm_thread : 0;
}

// Makes threads read their names again each second.
extern const struct part thread_names_part;

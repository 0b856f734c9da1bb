// Finds the JVM, and tells what it has reserved and counted.
#include "hotspot/hotspot.h"

#include "base/lock.h"
#include "base/memory.h"
#include "base/notice.h"
#include "hotspot/check.h"
#include "hotspot/code_cache.h"
#include "hotspot/heap.h"
#include "hotspot/layout.h"
#include "hotspot/library.h"
#include "hotspot/load.h"
#include "hotspot/loaders.h"
#include "hotspot/structs.h"

#include <stddef.h>

atomic_bool vm_ready;
uintptr_t vm_safepoint_counter;

static atomic_uintptr_t library_start, library_end;
// Shenandoah leaves the heap's own count at 0. Its counter is made after the tables are read.
static atomic_bool awaits_shenandoah;
static atomic_uintptr_t shenandoah_cycles;
static atomic_bool heap_bounds_are_wrong;
// What the JVM lacks, once that is certain.
static const char *_Atomic missing;

// Whether JNI knows of a JVM. Only for a library that is relocated.
static bool has_been_created(const struct jvm_library *library) {
    typedef int32_t get_created_vms(void **vms, int32_t capacity, int32_t *count);
    uintptr_t function = jvm_library_symbol(library, "JNI_GetCreatedJavaVMs");
    void *vm = NULL;
    int32_t count = 0;
    return function && ((get_created_vms *)function)(&vm, 1, &count) == 0 && count > 0;
}

// The call stub is the first code that a JVM generates. By then its constructors have filled the
// tables, its flags are final, and the code cache and the counters exist.
static const char *examine(const struct jvm_library *library) {
    static const char call_stub[] = "StubRoutines::_call_stub_return_address";
    if (!vm_structs_locate(library)) {
        return "gHotSpotVMStructs";
    }
    uintptr_t call_stub_return = vm_static_field(call_stub);
    if (!call_stub_return) {
        bool is_relocated = vm_type_size("JavaThread") != VM_ABSENT;
        return is_relocated && has_been_created(library) ? call_stub : NULL;
    }
    if (!load_word(call_stub_return)) {
        return NULL;
    }
    const char *lacking = layout_read();
    if (lacking) {
        return lacking;
    }
    if (!code_cache_locate()) {
        return "CodeCache::_heaps";
    }
    heap_read_layout();
    loaders_read_layout();
    vm_safepoint_counter = vm_counter("sun.rt.safepointSyncTime");
    awaits_shenandoah = vm_flag_is_on("UseShenandoahGC") && vm_safepoint_counter;
    atomic_store_explicit(&vm_ready, true, memory_order_release);
    return NULL;
}

static void discover_tables(void) {
    struct jvm_library library;
    if (!jvm_library_find(&library)) {
        library_end = 0;
        return;
    }
    library_start = library.start;
    library_end = library.end;
    // The loader's lock is never taken under this one, since a caller may already hold it.
    lock_acquire(LOCK_VM_DISCOVERY);
    if (!vm_is_ready() && !missing) {
        missing = examine(&library);
    }
    lock_release(LOCK_VM_DISCOVERY);
    if (vm_is_ready()) {
        jvm_library_pin(&library);
    } else if (missing) {
        notice_raise("no-java-frames",
                     "Stacks have native frames only: this JVM does not describe %s as HotSpot 8 "
                     "to 28 does. For Java frames, run the program on one of those. The JVM is %s",
                     missing, library.path);
    }
}

void vm_discover(void) {
    if (!vm_is_ready()) {
        discover_tables();
    }
    if (awaits_shenandoah) {
        uintptr_t counter = vm_counter("sun.gc.collector.1.invocations");
        if (counter) {
            shenandoah_cycles = counter;
            awaits_shenandoah = false;
        }
    }
}

bool vm_is_starting(void) {
    return awaits_shenandoah || (library_end && !vm_is_ready() && !missing);
}

uintptr_t vm_function(const char *name) {
    struct jvm_library library;
    return jvm_library_find(&library) ? jvm_library_symbol(&library, name) : 0;
}

const char *vm_temporary_folder(void) {
    struct jvm_library library;
    if (!jvm_library_find(&library)) {
        return NULL;
    }
    lock_acquire(LOCK_VM_DISCOVERY);
    uintptr_t flag = vm_is_ready() || vm_structs_locate(&library) ? vm_flag("AltTempDir") : 0;
    lock_release(LOCK_VM_DISCOVERY);
    const char *folder = flag ? (const char *)load_word(flag) : NULL;
    return folder && folder[0] == '/' ? folder : NULL;
}

bool vm_contains(uintptr_t code_address) {
    return code_address < library_end && code_address >= library_start;
}

bool vm_java_heap(uintptr_t *start, uintptr_t *end) {
    uintptr_t heap = vm_is_ready() ? load_word(layout.heap.instance) : 0;
    if (!heap) {
        return false;
    }
    size_t size = load_word(heap + layout.heap.words) * WORD; // The last to be set.
    uintptr_t first = load_word(heap + layout.heap.start);
    bool is_aligned = (first | size) % memory_page_size() == 0;
    if (!size || !vm_check(CHECK_HEAP_BOUNDS, is_aligned && !heap_bounds_are_wrong)) {
        return false;
    }
    *start = first;
    *end = first + size;
    return true;
}

void vm_check_heap_holds(uintptr_t object) {
    uintptr_t heap = load_word(layout.heap.instance);
    uintptr_t position = object - load_word(heap + layout.heap.start);
    if (!vm_check(CHECK_HEAP_BOUNDS, position / WORD < load_word(heap + layout.heap.words))) {
        heap_bounds_are_wrong = true;
    }
}

bool vm_has_archived_classes_at(uintptr_t address) {
    return vm_is_ready() && layout.archive.start && layout.archive.end &&
           address >= load_word(layout.archive.start) && address < load_word(layout.archive.end);
}

uint32_t vm_collection_count(void) {
    uintptr_t heap = vm_is_ready() ? load_word(layout.heap.instance) : 0;
    if (!heap) {
        return 0;
    }
    uintptr_t count = atomic_load_explicit(&shenandoah_cycles, memory_order_relaxed);
    return *(const volatile uint32_t *)(count ? count : heap + layout.heap.collections);
}

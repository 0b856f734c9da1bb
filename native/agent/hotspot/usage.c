// What the JVM's performance counters say of its collections and its heap. See hotspot.h.
#include "hotspot/hotspot.h"

#include "hotspot/layout.h"
#include "hotspot/load.h"

enum {
    // G1 counts two pauses in a concurrent cycle. ZGC and Shenandoah count up to five steps.
    STEPS_OF_G1 = 2,
    MOST_STEPS = 5,
};

static struct {
    bool are_found, is_concurrent;
    uintptr_t unloaded, concurrent, eden_capacity, young, survivors[2], old;
} counters;

static uint64_t count_at(uintptr_t counter) {
    return counter ? *(const volatile uint64_t *)counter : 0;
}

// A JVM has made all its counters by the time that it notes the end of its start.
static void find_counters(void) {
    if (counters.are_found ||
        (count_at(vm_counter("sun.rt.createVmEndTime")) == 0 && vm_flag_is_on("UsePerfData"))) {
        return;
    }
    bool is_shenandoah = vm_flag_is_on("UseShenandoahGC");
    counters.are_found = true;
    counters.is_concurrent = is_shenandoah || vm_flag_is_on("UseZGC");
    counters.unloaded = vm_counter("java.cls.unloadedClasses");
    counters.concurrent = vm_counter(is_shenandoah ? "sun.gc.collector.1.invocations"
                                                   : "sun.gc.collector.2.invocations");
    counters.eden_capacity = vm_counter("sun.gc.generation.0.space.0.capacity");
    counters.young = vm_counter("sun.gc.generation.0.space.0.used");
    counters.survivors[0] = vm_counter("sun.gc.generation.0.space.1.used");
    counters.survivors[1] = vm_counter("sun.gc.generation.0.space.2.used");
    counters.old = vm_counter("sun.gc.generation.1.space.0.used");
}

// The count of full collections follows that of all, which alone is in the tables.
static uint32_t full_collections(void) {
    uintptr_t heap = load_word(layout.heap.instance);
    uint32_t full = heap ? load_u32(heap + layout.heap.collections + sizeof(uint32_t)) : 0;
    return full != 0 && full <= load_u32(heap + layout.heap.collections) ? full : 0;
}

struct unloading vm_unloading(void) {
    find_counters();
    return (struct unloading){count_at(counters.unloaded),
                              count_at(counters.concurrent) + full_collections(),
                              counters.is_concurrent ? 2 * MOST_STEPS : 1};
}

struct heap_usage vm_heap_usage(void) {
    find_counters();
    if (counters.is_concurrent) {
        return (struct heap_usage){.kept = count_at(counters.old) + count_at(counters.young),
                                   .cycles = count_at(counters.concurrent) / MOST_STEPS,
                                   .is_concurrent = true};
    }
    return (struct heap_usage){
        .kept = count_at(counters.old) + count_at(counters.survivors[0]) +
                count_at(counters.survivors[1]),
        .eden_capacity = count_at(counters.eden_capacity),
        .full = full_collections(),
        .cycles = count_at(counters.concurrent) / STEPS_OF_G1,
    };
}

#include "hotspot/heap.h"

#include "base/probe.h"
#include "hotspot/hotspot.h"
#include "hotspot/layout.h"
#include "hotspot/load.h"
#include "hotspot/metadata.h"
#include "hotspot/structs.h"

enum {
    MARK_FORWARDED = 3, // In an object's first word, whose other bits are then its new address.
    Z_COLOR_BITS = 16,
    Z_FIRST_REMAPPED_BIT = 12,
    Z_REMAPPED_BITS = 0xf << Z_FIRST_REMAPPED_BIT,
    PRIMITIVE_ARRAY_TAG = 3, // In the top two bits of a class's layout helper.
};

// The addresses of a base and a shift, which the JVM sets when it makes the heap.
struct compression {
    uintptr_t base, shift;
};

static struct {
    bool is_understood;
    struct compression references, classes; // Zeroed where they are not compressed.
    int32_t compact_class_shift;            // 0 without compact object headers.
    int32_t layout_helper;
    bool threads_hold_handles, classes_hold_handles;
    bool leaves_forwarding;
    bool has_colors_below_address; // Generational ZGC.
    uintptr_t z_globals;
    int32_t z_bad_mask;
} heap;

static bool find_compression(struct compression *compression, const char *flag, const char *base,
                             const char *shift) {
    if (vm_flag(flag) && !vm_flag_is_on(flag)) {
        return true;
    }
    *compression = (struct compression){vm_static_field(base), vm_static_field(shift)};
    return compression->base && compression->shift;
}

static bool find_colors(void) {
    // JDK 21 to 23 have both kinds of ZGC, and call the older one X.
    if (vm_flag("ZGenerational") && !vm_flag_is_on("ZGenerational")) {
        heap.z_globals = vm_static_field("XGlobalsForVMStructs::_instance_p");
        heap.z_bad_mask = vm_field_offset("XGlobalsForVMStructs::_XAddressBadMask");
    } else {
        heap.z_globals = vm_static_field("ZGlobalsForVMStructs::_instance_p");
        heap.z_bad_mask = vm_field_offset("ZGlobalsForVMStructs::_ZPointerLoadBadMask");
        heap.has_colors_below_address = heap.z_bad_mask != VM_ABSENT;
        if (!heap.has_colors_below_address) {
            heap.z_bad_mask = vm_field_offset("ZGlobalsForVMStructs::_ZAddressBadMask");
        }
    }
    return heap.z_globals && heap.z_bad_mask != VM_ABSENT;
}

void heap_read_layout(void) {
    heap.layout_helper = vm_field_offset("Klass::_layout_helper");
    heap.threads_hold_handles = vm_field_is("JavaThread::_threadObj", "OopHandle");
    heap.classes_hold_handles = vm_field_is("Klass::_java_mirror", "OopHandle");
    heap.leaves_forwarding = vm_flag_is_on("UseShenandoahGC");
    if (vm_flag_is_on("UseCompactObjectHeaders")) {
        heap.compact_class_shift = (int32_t)vm_constant("markWord::klass_shift", VM_ABSENT);
    }
    heap.is_understood =
        heap.layout_helper != VM_ABSENT && heap.compact_class_shift != VM_ABSENT &&
        (!vm_flag_is_on("UseZGC") || find_colors()) &&
        find_compression(&heap.references, "UseCompressedOops",
                         "CompressedOops::_base|CompressedOops::_narrow_oop._base|"
                         "Universe::_narrow_oop._base",
                         "CompressedOops::_shift|CompressedOops::_narrow_oop._shift|"
                         "Universe::_narrow_oop._shift") &&
        find_compression(&heap.classes, "UseCompressedClassPointers",
                         "CompressedKlassPointers::_base|Universe::_narrow_klass._base|"
                         "CompressedKlassPointers::_narrow_klass._base",
                         "CompressedKlassPointers::_shift|Universe::_narrow_klass._shift|"
                         "CompressedKlassPointers::_narrow_klass._shift");
}

bool vm_is_collecting(void) {
    uintptr_t instance = load_word(layout.heap.instance);
    return !instance || *(const volatile bool *)(instance + layout.heap.is_collecting);
}

struct heap_visit heap_visit_begin(void) {
    struct heap_visit visit = {.stamp = vm_safepoint_stamp(), .collections = vm_collection_count()};
    atomic_thread_fence(memory_order_acquire);
    visit.began_in_collection = vm_is_collecting();
    visit.failed = !heap.is_understood || visit.began_in_collection;
    return visit;
}

bool heap_visit_was_disturbed(const struct heap_visit *visit) {
    atomic_thread_fence(memory_order_acquire);
    bool collecting = visit->began_in_collection || vm_is_collecting();
    atomic_thread_fence(memory_order_acquire);
    return collecting || visit->collections != vm_collection_count() ||
           visit->stamp != vm_safepoint_stamp();
}

bool heap_visit_holds(const struct heap_visit *visit) {
    return !visit->failed && !heap_visit_was_disturbed(visit);
}

bool heap_copy(struct heap_visit *visit, void *out, uintptr_t object, int64_t offset, size_t size) {
    if (visit->failed || !object || offset < 0 || !probe_read(out, object + offset, size)) {
        visit->failed = true;
        memset(out, 0, size);
    }
    return !visit->failed;
}

int32_t heap_int(struct heap_visit *visit, uintptr_t object, int32_t offset) {
    int32_t value;
    heap_copy(visit, &value, object, offset, sizeof value);
    return value;
}

static uintptr_t heap_word(struct heap_visit *visit, uintptr_t object, int32_t offset) {
    uintptr_t value;
    heap_copy(visit, &value, object, offset, sizeof value);
    return value;
}

static uintptr_t expand(struct compression compression, uint32_t narrow) {
    uintptr_t offset = (uintptr_t)narrow << load_u32(compression.shift);
    return narrow ? load_word(compression.base) + offset : 0;
}

static uintptr_t without_color(uintptr_t reference) {
    if (!(reference >> Z_COLOR_BITS) || !(reference & Z_REMAPPED_BITS)) {
        return 0;
    }
#if defined(__x86_64__)
    // The address starts just above whichever of these bits is set.
    return reference >> (__builtin_ctzl(reference & Z_REMAPPED_BITS) + 1);
#else
    return reference >> Z_COLOR_BITS;
#endif
}

// What a collector's load barrier would make of it.
static uintptr_t resolve(struct heap_visit *visit, uintptr_t reference) {
    if (reference && heap.leaves_forwarding) {
        uintptr_t mark = heap_word(visit, reference, 0);
        return (mark & MARK_FORWARDED) == MARK_FORWARDED ? mark - MARK_FORWARDED : reference;
    }
    if (reference && heap.z_globals) {
        uintptr_t object = heap.has_colors_below_address ? without_color(reference) : reference;
        uintptr_t bad_mask = load_word(load_word(load_word(heap.z_globals) + heap.z_bad_mask));
        visit->in_doubt |= object && (reference & bad_mask);
        return object;
    }
    return reference;
}

uintptr_t heap_reference(struct heap_visit *visit, uintptr_t object, int32_t offset) {
    return resolve(visit, heap.references.base
                              ? expand(heap.references, (uint32_t)heap_int(visit, object, offset))
                              : heap_word(visit, object, offset));
}

uintptr_t heap_klass(struct heap_visit *visit, uintptr_t object) {
    uintptr_t klass = 0;
    if (heap.compact_class_shift) {
        klass = expand(heap.classes, heap_word(visit, object, 0) >> heap.compact_class_shift);
    } else if (heap.classes.base) {
        klass = expand(heap.classes, (uint32_t)heap_int(visit, object, WORD));
    } else {
        klass = heap_word(visit, object, WORD);
    }
    return heap_visit_holds(visit) ? klass : 0;
}

// Outside the heap, a reference is never compressed.
static uintptr_t held_object(struct heap_visit *visit, uintptr_t field, bool is_handle) {
    if (visit->failed || !field) {
        return 0;
    }
    return resolve(visit, is_handle ? heap_word(visit, field, 0) : field);
}

uintptr_t heap_thread_object(struct heap_visit *visit, uintptr_t thread) {
    return held_object(visit, heap_word(visit, thread, layout.thread.object),
                       heap.threads_hold_handles);
}

uintptr_t heap_mirror(struct heap_visit *visit, uintptr_t klass) {
    return held_object(visit, heap_word(visit, klass, layout.klass.mirror),
                       heap.classes_hold_handles);
}

int32_t heap_reference_size(void) {
    return heap.references.base ? (int32_t)sizeof(uint32_t) : WORD;
}

void heap_check_bounds(uintptr_t object) {
    if (!heap.z_globals) { // The older ZGC reaches an object through views outside the bounds.
        vm_check_heap_holds(object);
    }
}

static int32_t layout_helper(uintptr_t klass) {
    uintptr_t address = klass + heap.layout_helper;
    return metadata_readable(address, sizeof(int32_t)) ? load_i32(address) : 0;
}

// An array's layout helper holds its tag, header size, element type and element size, a byte each.
struct heap_array heap_primitive_array(struct heap_visit *visit, uintptr_t array) {
    uint32_t helper = (uint32_t)layout_helper(heap_klass(visit, array));
    if (helper >> 30 != PRIMITIVE_ARRAY_TAG) {
        return (struct heap_array){0};
    }
    int32_t class_size = heap.classes.base ? (int32_t)sizeof(uint32_t) : WORD;
    int32_t length_at = WORD + (heap.compact_class_shift ? 0 : class_size);
    return (struct heap_array){.length = heap_int(visit, array, length_at),
                               .offset = (int32_t)(helper >> 16 & 0xff),
                               .element_size = 1 << (helper & 3)};
}

// An instance of java.lang.Object is a header of one or two words, rounded up.
static bool knows_instance_sizes(uintptr_t klass) {
    static atomic_bool has_passed;
    if (!has_passed) {
        int32_t super_at = vm_field_offset("Klass::_super");
        uintptr_t alignment = vm_flag("ObjectAlignmentInBytes");
        uintptr_t object = super_at != VM_ABSENT ? metadata_pointer(klass + super_at) : 0;
        int32_t size = object ? layout_helper(object) & -WORD : 0;
        has_passed = size == WORD || size == 2 * WORD || (alignment && size == load_i32(alignment));
    }
    return has_passed;
}

int32_t heap_instance_size(uintptr_t klass) {
    int32_t helper = layout_helper(klass);
    return helper > 0 && knows_instance_sizes(klass) ? helper & -WORD : VM_ABSENT;
}

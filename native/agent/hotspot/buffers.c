// Reads the totals that java.nio keeps of direct and mapped buffers, from its static fields.
#include "hotspot/hotspot.h"

#include "base/probe.h"
#include "hotspot/fields.h"
#include "hotspot/heap.h"
#include "hotspot/load.h"
#include "hotspot/metadata.h"
#include "hotspot/structs.h"

enum {
    MOST_CLASSES = 1 << 20
};

// The boot loader's classes are never unloaded.
static struct counting_class {
    uintptr_t klass;
    int32_t count, bytes;
} bits, unmapper;

static struct java_field value = {"java/util/concurrent/atomic/AtomicLong", "value", 0};

static int32_t either_field(uintptr_t klass, const char *name, const char *older_name) {
    int32_t offset = java_field_in(klass, name);
    return offset != VM_ABSENT ? offset : java_field_in(klass, older_name);
}

static void take_unmapper(uintptr_t klass) {
    int32_t count = java_field_in(klass, "count");
    if (count != VM_ABSENT) {
        unmapper = (struct counting_class){klass, count, java_field_in(klass, "totalSize")};
    }
}

static void examine(uintptr_t klass, int32_t subclass_at, int32_t sibling_at) {
    struct text name = klass_name(klass);
    if (text_equals(name, "java/nio/Bits")) {
        bits = (struct counting_class){klass, either_field(klass, "COUNT", "count"),
                                       either_field(klass, "RESERVED_MEMORY", "reservedMemory")};
    } else if (text_equals(name, "sun/nio/ch/FileChannelImpl$Unmapper")) {
        take_unmapper(klass);
        // From JDK 14 a subclass does the counting.
        for (klass = metadata_pointer(klass + subclass_at); klass != 0;
             klass = metadata_pointer(klass + sibling_at)) {
            if (text_equals(klass_name(klass), "sun/nio/ch/FileChannelImpl$DefaultUnmapper")) {
                take_unmapper(klass);
            }
        }
    }
}

// Both extend Object. Its other subclasses may be unloaded meanwhile, so each read is probed.
bool vm_find_buffer_totals(void) {
    uintptr_t object = vm_static_field(
        "vmClasses::_klasses[static_cast<int>(vmClassID::Object_klass_knum)]|"
        "SystemDictionary::_well_known_klasses[SystemDictionary::Object_klass_knum]");
    int32_t subclass_at = vm_field_offset("Klass::_subklass");
    int32_t sibling_at = vm_field_offset("Klass::_next_sibling");
    int32_t loader_at =
        vm_field_offset("Klass::_class_loader_data|InstanceKlass::_class_loader_data");
    if (!object || !load_word(object) || (subclass_at | sibling_at | loader_at) < 0) {
        return false;
    }
    uintptr_t boot_loader = load_word(load_word(object) + loader_at);
    uintptr_t klass = load_word(load_word(object) + subclass_at);
    for (size_t count = 0; klass != 0 && count < MOST_CLASSES; count++) {
        uintptr_t loader;
        if (probe_read(&loader, klass + loader_at, sizeof loader) && loader == boot_loader) {
            examine(klass, subclass_at, sibling_at);
        }
        if (!probe_read(&klass, klass + sibling_at, sizeof klass)) {
            break;
        }
    }
    return bits.klass != 0 && unmapper.klass != 0;
}

static int64_t long_at(struct heap_visit *visit, uintptr_t object, int32_t offset) {
    int64_t number;
    heap_copy(visit, &number, object, offset, sizeof number);
    return number;
}

static int64_t atomic_long_at(struct heap_visit *visit, uintptr_t mirror, int32_t offset) {
    uintptr_t atomic = heap_reference(visit, mirror, offset);
    return long_at(visit, atomic, java_field_offset(&value, visit, atomic));
}

static struct buffer_total checked(const struct heap_visit *visit, struct buffer_total total) {
    bool is_sound = heap_visit_holds(visit) && !visit->in_doubt && (total.count | total.bytes) >= 0;
    return is_sound ? total : (struct buffer_total){.count = -1};
}

struct buffer_total vm_direct_buffers(void) {
    struct heap_visit visit = heap_visit_begin();
    uintptr_t mirror = heap_mirror(&visit, bits.klass);
    struct buffer_total total = {.count = atomic_long_at(&visit, mirror, bits.count)};
    total.bytes = atomic_long_at(&visit, mirror, bits.bytes);
    return checked(&visit, total);
}

struct buffer_total vm_mapped_buffers(void) {
    struct heap_visit visit = heap_visit_begin();
    uintptr_t mirror = heap_mirror(&visit, unmapper.klass);
    struct buffer_total total = {.count = heap_int(&visit, mirror, unmapper.count)};
    total.bytes = long_at(&visit, mirror, unmapper.bytes);
    return checked(&visit, total);
}

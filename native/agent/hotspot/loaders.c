#include "hotspot/loaders.h"

#include "base/probe.h"
#include "hotspot/fields.h"
#include "hotspot/heap.h"
#include "hotspot/layout.h"
#include "hotspot/load.h"
#include "hotspot/metadata.h"
#include "hotspot/structs.h"

enum {
    MOST_LOADERS = 1 << 22,
};

static struct {
    bool is_understood;
    uintptr_t first, klass_in_mirror; // Static fields.
    int32_t next, of_class, next_class;
} loaders;

static atomic_uintptr_t boot_loader;
static struct java_field loader_of_class = {"java/lang/Class", "classLoader", 0};

void loaders_read_layout(void) {
    loaders.first = vm_static_field("ClassLoaderDataGraph::_head");
    loaders.klass_in_mirror = vm_static_field("java_lang_Class::_klass_offset");
    loaders.next = vm_field_offset("ClassLoaderData::_next");
    loaders.of_class =
        vm_field_offset("Klass::_class_loader_data|InstanceKlass::_class_loader_data");
    loaders.next_class = vm_field_offset("Klass::_next_link");
    // JDK 8 has it there too, but lists only the field before it.
    if (loaders.next_class == VM_ABSENT &&
        vm_field_offset("Klass::_next_sibling") + 2 * WORD == loaders.of_class) {
        loaders.next_class = loaders.of_class - WORD;
    }
    loaders.is_understood = loaders.first && loaders.klass_in_mirror &&
                            (loaders.next | loaders.of_class | loaders.next_class) >= 0;
}

bool defined_class_read(struct defined_class *defined, uintptr_t reference) {
    struct heap_visit visit = heap_visit_begin();
    visit.failed |= !loaders.is_understood;
    uintptr_t mirror;
    uintptr_t klass;
    heap_copy(&visit, &mirror, reference, 0, sizeof mirror);
    heap_copy(&visit, &klass, mirror, visit.failed ? 0 : load_i32(loaders.klass_in_mirror),
              sizeof klass);
    // The class points back, unless a concurrent collector has moved the object.
    if (heap_mirror(&visit, klass) != mirror || !heap_visit_holds(&visit)) {
        return false;
    }
    if (!boot_loader) {
        boot_loader = metadata_pointer(heap_klass(&visit, mirror) + loaders.of_class);
    }
    // A loader's classes form a list, the newest first.
    *defined = (struct defined_class){.klass = klass,
                                      .loader = load_word(klass + loaders.of_class),
                                      .is_first = load_word(klass + loaders.next_class) == 0};
    return true;
}

static constant_ref symbol_of(struct text text) {
    return text.bytes ? constants_symbol(text.bytes, text.length) : NO_CONSTANT;
}

void defined_class_names(const struct defined_class *defined, constant_ref names[2]) {
    struct heap_visit visit = heap_visit_begin();
    uintptr_t mirror = heap_mirror(&visit, defined->klass);
    uintptr_t loader = visit.in_doubt ? 0 : java_field_follow(&loader_of_class, &visit, mirror);
    names[0] = symbol_of(klass_name(defined->klass));
    names[1] = visit.in_doubt ? NO_CONSTANT : symbol_of(klass_name(heap_klass(&visit, loader)));
}

// The JVM may free a record at any time. A walk that strays does not end at the boot loader's.
bool vm_for_each_loader(void (*visit)(uintptr_t loader, void *context), void *context) {
    struct heap_visit pause = heap_visit_begin();
    uintptr_t loader = boot_loader ? load_word(loaders.first) : 0;
    for (size_t count = 0; loader && count < MOST_LOADERS; count++) {
        visit(loader, context);
        if (loader == boot_loader) {
            return !pause.began_in_collection;
        }
        if (!probe_read(&loader, loader + loaders.next, sizeof loader)) {
            break;
        }
    }
    return false;
}

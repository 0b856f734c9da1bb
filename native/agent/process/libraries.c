#include "process/libraries.h"

#include "base/loaded.h"
#include "base/memory.h"
#include "hotspot/hotspot.h"

#include <link.h>

struct search {
    uintptr_t address;
    struct library_spans found;
};

struct claiming {
    struct process_layout *layout;
    struct span jvm_data;
};

static uintptr_t page_end(uintptr_t address) {
    return (address + memory_page_size() - 1) & -memory_page_size();
}

static struct library_spans spans_of(const struct dl_phdr_info *library) {
    struct library_spans spans = {.whole = loaded_module_span(library)};
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        uintptr_t start = library->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W) != 0 &&
            segment->p_memsz > spans.data.end - spans.data.start) {
            spans.data = (struct span){start, start + segment->p_memsz};
        }
    }
    spans.whole.start &= -memory_page_size();
    spans.whole.end = page_end(spans.whole.end);
    return spans;
}

static int match(struct dl_phdr_info *library, size_t size, void *context) {
    (void)size;
    struct search *search = context;
    if (loaded_module_holds(library, search->address, 0)) {
        search->found = spans_of(library);
        return 1;
    }
    return 0;
}

struct library_spans libraries_find(uintptr_t address) {
    struct search search = {.address = address};
    loaded_for_each(match, &search);
    return search.found;
}

static int claim(struct dl_phdr_info *library, size_t size, void *context) {
    (void)size;
    struct claiming *claiming = context;
    struct library_spans spans = spans_of(library);
    struct span whole = spans.whole;
    if (loaded_module_holds(library, (uintptr_t)claim, PF_X)) {
        layout_claim_with_files(claiming->layout, whole.start, whole.end, OWNER_AGENT);
    } else if (spans.data.end != 0) {
        bool is_jvm = vm_contains(spans.data.start);
        layout_claim(claiming->layout, spans.data.start & -memory_page_size(),
                     page_end(spans.data.end), is_jvm ? OWNER_JVM : OWNER_FILE);
        claiming->jvm_data = is_jvm ? spans.data : claiming->jvm_data;
    }
    return 0;
}

struct span libraries_claim(struct process_layout *layout) {
    struct claiming claiming = {.layout = layout};
    loaded_for_each(claim, &claiming);
    layout_settle(layout);
    return claiming.jvm_data;
}

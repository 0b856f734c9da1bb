#include "hotspot/library.h"

#include "base/loaded.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

static int match_libjvm(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    const char *slash = info->dlpi_name ? strrchr(info->dlpi_name, '/') : NULL;
    if (!slash || strcmp(slash, "/libjvm.so") != 0) {
        return 0;
    }
    struct jvm_library *library = context;
    struct span span = loaded_module_span(info);
    *library = (struct jvm_library){info->dlpi_name, info->dlpi_addr, span.start, span.end, 0};
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_DYNAMIC) {
            library->dynamic = info->dlpi_addr + segment->p_vaddr;
        }
    }
    return library->dynamic != 0;
}

bool jvm_library_find(struct jvm_library *library) {
    return loaded_for_each(match_libjvm, library) != 0;
}

static const void *dynamic_table(const struct jvm_library *library, int64_t tag) {
    for (const ElfW(Dyn) *entry = (const void *)library->dynamic; entry->d_tag; entry++) {
        if (entry->d_tag == tag) {
            // glibc adds the base in place, and musl does not.
            uintptr_t address = entry->d_un.d_ptr;
            return (const void *)(address < library->base ? address + library->base : address);
        }
    }
    return NULL;
}

// ELF stores no count of dynamic symbols, but either hash table implies it.
static size_t symbol_count(const struct jvm_library *library) {
    const uint32_t *classic = dynamic_table(library, DT_HASH);
    if (classic) {
        return classic[1];
    }
    const uint32_t *gnu = dynamic_table(library, DT_GNU_HASH);
    if (!gnu) {
        return 0;
    }
    uint32_t bucket_count = gnu[0];
    uint32_t first_hashed = gnu[1];
    const uint32_t *buckets = gnu + 4 + gnu[2] * (sizeof(uintptr_t) / sizeof(uint32_t));
    uint32_t last = 0;
    for (uint32_t i = 0; i < bucket_count; i++) {
        last = buckets[i] > last ? buckets[i] : last;
    }
    if (last < first_hashed) {
        return first_hashed;
    }
    while (!(buckets[bucket_count + last - first_hashed] & 1)) {
        last++;
    }
    return (size_t)last + 1;
}

uintptr_t jvm_library_symbol(const struct jvm_library *library, const char *name) {
    const ElfW(Sym) *symbols = dynamic_table(library, DT_SYMTAB);
    const char *names = dynamic_table(library, DT_STRTAB);
    size_t count = symbols && names ? symbol_count(library) : 0;
    for (size_t i = 0; i < count; i++) {
        if (symbols[i].st_shndx != SHN_UNDEF && strcmp(names + symbols[i].st_name, name) == 0) {
            return library->base + symbols[i].st_value;
        }
    }
    return 0;
}

void jvm_library_pin(const struct jvm_library *library) {
    if (!dlopen(library->path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)) {
        (void)dlerror();
    }
}

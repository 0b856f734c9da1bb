#include "control/copies.h"

#include "base/loaded.h"

#include <dlfcn.h>
#include <elf.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static const char soname[] = "libjfr-recorder.so";

static const char *soname_of(const struct dl_phdr_info *module) {
    uintptr_t strings = 0;
    uintptr_t name = 0;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        const Elf64_Dyn *entry = (const void *)(module->dlpi_addr + segment->p_vaddr);
        for (; segment->p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++) {
            strings = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : strings;
            name = entry->d_tag == DT_SONAME ? entry->d_un.d_val : name;
        }
    }
    // glibc turns the offset into an address, and musl does not.
    strings += loaded_module_holds(module, strings, PF_R) ? 0 : module->dlpi_addr;
    bool is_there = name != 0 && loaded_module_holds(module, strings + name, PF_R);
    return is_there ? (const char *)(strings + name) : "";
}

static int find_first(struct dl_phdr_info *module, size_t size, void *path) {
    (void)size;
    if (loaded_module_holds(module, (uintptr_t)soname, PF_R)) {
        return 1;
    }
    if (strcmp(soname_of(module), soname) == 0) {
        snprintf(path, PATH_MAX, "%s", module->dlpi_name);
        return 1;
    }
    return 0;
}

void *first_copys(const char *function) {
    char path[PATH_MAX] = "";
    loaded_for_each(find_first, path);
    void *copy = path[0] != '\0' ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return copy != NULL ? dlsym(copy, function) : NULL;
}

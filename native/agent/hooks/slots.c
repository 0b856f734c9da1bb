#include "hooks/slots.h"

#include <stddef.h>

#if defined(__x86_64__)
enum {
    CALL = R_X86_64_JUMP_SLOT,
    ADDRESS = R_X86_64_GLOB_DAT,
    DATA = R_X86_64_64
};
#else
enum {
    CALL = R_AARCH64_JUMP_SLOT,
    ADDRESS = R_AARCH64_GLOB_DAT,
    DATA = R_AARCH64_ABS64
};
#endif

struct imports {
    const struct dl_phdr_info *module;
    const Elf64_Sym *symbols;
    const char *names;
    void (*visit)(const struct slot *slot, void *context);
    void *context;
};

bool slots_module_holds(const struct dl_phdr_info *module, uintptr_t address, unsigned flags) {
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags &&
            address - (module->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
            return true;
        }
    }
    return false;
}

static uint64_t dynamic_value(const struct dl_phdr_info *module, Elf64_Sxword tag) {
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type == PT_DYNAMIC) {
            const Elf64_Dyn *entry = (void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
            for (; entry->d_tag != DT_NULL; entry++) {
                if (entry->d_tag == tag) {
                    return entry->d_un.d_val;
                }
            }
        }
    }
    return 0;
}

// glibc adds the load address to these entries; musl and the vDSO leave them as they were linked.
static const void *dynamic_table(const struct dl_phdr_info *module, Elf64_Sxword tag) {
    uintptr_t address = dynamic_value(module, tag);
    if (address == 0) {
        return NULL;
    }
    address += slots_module_holds(module, address, PF_R) ? 0 : module->dlpi_addr;
    return slots_module_holds(module, address, PF_R) ? (const void *)address : NULL;
}

static void visit_relocation(const struct imports *imports, const Elf64_Rela *relocation) {
    uint64_t type = ELF64_R_TYPE(relocation->r_info);
    uint64_t index = ELF64_R_SYM(relocation->r_info);
    uintptr_t base = imports->module->dlpi_addr;
    uintptr_t word = base + relocation->r_offset;
    if ((type != CALL && type != ADDRESS && type != DATA) || index == 0 ||
        relocation->r_addend != 0 || word % sizeof(uintptr_t) != 0) {
        return;
    }
    const Elf64_Sym *symbol = &imports->symbols[index];
    uintptr_t value = symbol->st_value != 0 ? base + symbol->st_value : 0;
    bool is_defined = symbol->st_shndx != SHN_UNDEF;
    struct slot slot = {
        .word = (uintptr_t *)word,
        .kind = type == CALL ? SLOT_CALL : (type == ADDRESS ? SLOT_ADDRESS : SLOT_DATA),
        .symbol = imports->names + symbol->st_name,
        .own_definition = is_defined ? value : 0,
        .own_stub = is_defined ? 0 : value,
    };
    imports->visit(&slot, imports->context);
}

static void visit_table(const struct imports *imports, Elf64_Sxword table_tag,
                        Elf64_Sxword size_tag, size_t first) {
    const Elf64_Rela *table = dynamic_table(imports->module, table_tag);
    size_t count = table != NULL ? dynamic_value(imports->module, size_tag) / sizeof *table : 0;
    for (size_t i = first; i < count; i++) {
        visit_relocation(imports, &table[i]);
    }
}

void slots_for_each(const struct dl_phdr_info *module,
                    void (*visit)(const struct slot *slot, void *context), void *context) {
    struct imports imports = {module, dynamic_table(module, DT_SYMTAB),
                              dynamic_table(module, DT_STRTAB), visit, context};
    if (imports.symbols != NULL && imports.names != NULL) {
        // The relative relocations come first, and are nearly all: their pages stay untouched.
        visit_table(&imports, DT_RELA, DT_RELASZ, dynamic_value(module, DT_RELACOUNT));
        visit_table(&imports, DT_JMPREL, DT_PLTRELSZ, 0);
    }
}

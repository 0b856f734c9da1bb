#include "elf/slots.h"

#include "base/hash.h"
#include "base/loaded.h"

#include <stddef.h>
#include <string.h>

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

struct relocations {
    const Elf64_Rela *first, *end;
};

enum {
    TABLES = 2
};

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
    address += loaded_module_holds(module, address, PF_R) ? 0 : module->dlpi_addr;
    return loaded_module_holds(module, address, PF_R) ? (const void *)address : NULL;
}

static struct relocations table_of(const struct dl_phdr_info *module, Elf64_Sxword table_tag,
                                   Elf64_Sxword size_tag, size_t skipped) {
    const Elf64_Rela *table = dynamic_table(module, table_tag);
    size_t count = dynamic_value(module, size_tag) / sizeof *table;
    return table != NULL && skipped < count ? (struct relocations){table + skipped, table + count}
                                            : (struct relocations){0};
}

static void find_tables(const struct dl_phdr_info *module, struct relocations tables[TABLES]) {
    // The relative relocations come first, and are nearly all: their pages stay untouched.
    tables[0] = table_of(module, DT_RELA, DT_RELASZ, dynamic_value(module, DT_RELACOUNT));
    tables[1] = table_of(module, DT_JMPREL, DT_PLTRELSZ, 0);
}

// NULL for a relocation that does not put an import's address into a word.
static uintptr_t *word_of(const struct dl_phdr_info *module, const Elf64_Rela *relocation) {
    uint64_t type = ELF64_R_TYPE(relocation->r_info);
    uintptr_t word = module->dlpi_addr + relocation->r_offset;
    bool is_slot = (type == CALL || type == ADDRESS || type == DATA) &&
                   ELF64_R_SYM(relocation->r_info) != 0 && relocation->r_addend == 0 &&
                   word % sizeof(uintptr_t) == 0;
    return is_slot ? (uintptr_t *)word : NULL;
}

static struct slot slot_of(const struct dl_phdr_info *module, const Elf64_Rela *relocation,
                           const Elf64_Sym *symbols, const char *names) {
    uint64_t type = ELF64_R_TYPE(relocation->r_info);
    const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocation->r_info)];
    uintptr_t value = symbol->st_value != 0 ? module->dlpi_addr + symbol->st_value : 0;
    bool is_defined = symbol->st_shndx != SHN_UNDEF;
    return (struct slot){
        .word = word_of(module, relocation),
        .kind = type == CALL ? SLOT_CALL : (type == ADDRESS ? SLOT_ADDRESS : SLOT_DATA),
        .symbol = names + symbol->st_name,
        .own_definition = is_defined ? value : 0,
        .own_stub = is_defined ? 0 : value,
    };
}

void slots_for_each(const struct dl_phdr_info *module,
                    void (*visit)(const struct slot *slot, void *context), void *context) {
    const Elf64_Sym *symbols = dynamic_table(module, DT_SYMTAB);
    const char *names = dynamic_table(module, DT_STRTAB);
    struct relocations tables[TABLES];
    find_tables(module, tables);
    for (size_t i = 0; i < TABLES && symbols != NULL && names != NULL; i++) {
        for (const Elf64_Rela *at = tables[i].first; at != tables[i].end; at++) {
            if (word_of(module, at) != NULL) {
                struct slot slot = slot_of(module, at, symbols, names);
                visit(&slot, context);
            }
        }
    }
}

static void cross_off(const struct slot *slot, void *context) {
    const char **missing = context;
    *missing = *missing != NULL && strcmp(slot->symbol, *missing) == 0 ? NULL : *missing;
}

bool slots_import(const struct dl_phdr_info *module, const char *symbol) {
    slots_for_each(module, cross_off, (void *)&symbol);
    return symbol == NULL;
}

uint64_t slots_digest(const struct dl_phdr_info *module, uint64_t digest) {
    struct relocations tables[TABLES];
    find_tables(module, tables);
    for (size_t i = 0; i < TABLES; i++) {
        for (const Elf64_Rela *at = tables[i].first; at != tables[i].end; at++) {
            // The loader binds only these later. Data may even have been made unreadable.
            const uintptr_t *word = word_of(module, at);
            if (word != NULL && ELF64_R_TYPE(at->r_info) != DATA) {
                digest = hash_mix(digest, __atomic_load_n(word, __ATOMIC_RELAXED));
            }
        }
    }
    return digest;
}

#include "detour/allocators.h"

#include "base/loaded.h"
#include "elf/slots.h"
#include "functions/functions.h"
#include "hotspot/hotspot.h"

#include <stdio.h>

enum {
    MOST_PREFIXES = 12,
    SYMBOL_SIZE = ALLOCATOR_PREFIX_SIZE + 48
};

// Every jemalloc has this variable under its prefix. A wrapper with the same function names, but
// perhaps other arguments, does not.
static const char jemalloc_mark[] = "malloc_conf";
// jemalloc as Rust's crates build it, jemalloc with its usual prefix, and any other malloc.
static const char *const known_prefixes[] = {"_rjem_", "je_", ""};
static const char *const own_names[] = {"mi_malloc", "mi_free", "tc_malloc", "tc_free"};

static struct {
    char prefixes[MOST_PREFIXES][ALLOCATOR_PREFIX_SIZE];
    size_t prefix_count;
    char names[FUNCTION_COUNT][SYMBOL_SIZE];
    struct wanted_function wanted[FUNCTION_COUNT];
} scratch;

// jemalloc, tcmalloc and mimalloc all give pages back with madvise.
bool allocator_may_be_in(const struct dl_phdr_info *module) {
    uintptr_t code =
        loaded_span(module->dlpi_addr, module->dlpi_phdr, module->dlpi_phnum, PF_X).start;
    return !vm_contains(code) &&
           !loaded_module_holds(module, (uintptr_t)allocator_may_be_in, PF_X) &&
           slots_import(module, "madvise");
}

static void note_prefix(const char *name, const Elf64_Sym *symbol, void *context) {
    (void)context;
    size_t length = strlen(name) - (sizeof jemalloc_mark - 1);
    if (ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT && length < ALLOCATOR_PREFIX_SIZE &&
        strcmp(name + length, jemalloc_mark) == 0 &&
        scratch.prefix_count < MOST_PREFIXES - COUNT_OF(known_prefixes)) {
        snprintf(scratch.prefixes[scratch.prefix_count++], ALLOCATOR_PREFIX_SIZE, "%.*s",
                 (int)length, name);
    }
}

static void want(size_t index, const char *prefix, const char *name) {
    snprintf(scratch.names[index], SYMBOL_SIZE, "%.63s%s", prefix, name);
    scratch.wanted[index] = (struct wanted_function){.name = scratch.names[index]};
}

bool allocator_find(const struct loaded_library *library, struct spelling *spelling) {
    scratch.prefix_count = 0;
    symbol_table_names(library, STT_OBJECT, note_prefix, NULL);
    for (size_t i = 0; i < COUNT_OF(known_prefixes); i++) {
        snprintf(scratch.prefixes[scratch.prefix_count++], ALLOCATOR_PREFIX_SIZE, "%s",
                 known_prefixes[i]);
    }
    size_t count = 0;
    for (size_t i = 0; i < scratch.prefix_count; i++) {
        // The linker drops a malloc that is never called.
        want(count++, scratch.prefixes[i], "malloc");
        want(count++, scratch.prefixes[i], "mallocx");
    }
    const struct wanted_function *own = scratch.wanted + count;
    for (size_t i = 0; i < COUNT_OF(own_names); i++) {
        want(count++, "", own_names[i]);
    }
    symbol_table_search(library, scratch.wanted, count);
    *spelling = (struct spelling){0};
    for (size_t i = 0; i < 2 * scratch.prefix_count && !spelling->has_malloc_family; i++) {
        if (scratch.wanted[i].address != 0) {
            memcpy(spelling->prefix, scratch.prefixes[i / 2], ALLOCATOR_PREFIX_SIZE);
            spelling->has_malloc_family = true;
        }
    }
    return spelling->has_malloc_family || (own[0].address && own[1].address) ||
           (own[2].address && own[3].address);
}

static bool is_worth_patching(enum function function, uintptr_t address,
                              const struct spelling *spelling) {
    const struct hooked_function *hooked = &hooked_functions[function];
    if (hooked->role > ROLE_RESIZES) {
        return false;
    }
    if (hooked->origin == FROM_OTHER_ALLOCATOR) {
        return address == real_functions[function];
    }
    // Beside a prefixed allocator these are the C++ runtime's, and count at the malloc they call.
    if (hooked->origin == FROM_ALLOCATOR_OR_CXX && spelling->prefix[0] != '\0') {
        return address == real_functions[function];
    }
    return hooked->origin != FROM_ANYWHERE || spelling->has_malloc_family;
}

const struct wanted_function *allocator_functions(const struct loaded_library *library,
                                                  const struct spelling *spelling) {
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        const struct hooked_function *hooked = &hooked_functions[i];
        want(i, hooked->origin == FROM_ANYWHERE ? spelling->prefix : "", hooked->symbol);
    }
    symbol_table_search(library, scratch.wanted, FUNCTION_COUNT);
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        uintptr_t *address = &scratch.wanted[i].address;
        *address = is_worth_patching((enum function)i, *address, spelling) ? *address : 0;
        // Of two names for one function, the first one counts.
        for (size_t earlier = 0; earlier < i; earlier++) {
            *address = scratch.wanted[earlier].address == *address ? 0 : *address;
        }
    }
    return scratch.wanted;
}

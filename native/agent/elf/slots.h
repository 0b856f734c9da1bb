// Finds the words in which the loader put the addresses of a module's imports.
// Only from a dl_iterate_phdr callback, which keeps the module mapped.
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

enum slot_kind {
    SLOT_CALL,    // Behind a PLT stub; it may not be bound yet.
    SLOT_ADDRESS, // In the GOT, for -fno-plt and for code that takes the address.
    SLOT_DATA,    // A static function pointer, which the program may overwrite.
};

struct slot {
    uintptr_t *word;
    enum slot_kind kind;
    const char *symbol;
    uintptr_t own_definition; // Where the module defines the symbol itself, or 0.
    uintptr_t own_stub;       // The stub that stands for the function's address, or 0.
};

void slots_for_each(const struct dl_phdr_info *module,
                    void (*visit)(const struct slot *slot, void *context), void *context);
// Whether one of them is for this symbol.
bool slots_import(const struct dl_phdr_info *module, const char *symbol);
// Mixes the slots' values into `digest`. It reads no symbol, so it is far quicker than a visit.
uint64_t slots_digest(const struct dl_phdr_info *module, uint64_t digest);

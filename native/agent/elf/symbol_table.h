// Finds a library's ELF symbol table and reads its symbols.
// Any thread, inside a hook. The image may hold anything: every count and offset is checked.
#pragma once

#include "elf/image.h"

// Offsets into an image.
struct symbol_table {
    uint64_t symbols, count;
    uint64_t names, names_size;
};

// .symtab, which has the static functions too, but only in the file.
bool symbol_table_of_file(const struct image *file, struct symbol_table *table);
// .dynsym, for image_in_memory.
bool symbol_table_of_memory(const struct layout *layout, struct symbol_table *table);

// Visits the functions that the library defines. False when the table cannot be read to its end.
bool symbol_table_functions(const struct image *image, const struct symbol_table *table,
                            void (*visit)(const Elf64_Sym *symbol, void *context), void *context);
// Without a version such as "@@GLIBC_2.2.5", and cut to fit. Gives the length: 0 on failure.
size_t symbol_table_name(const struct image *image, const struct symbol_table *table,
                         uint32_t offset, char *out, size_t size);

struct wanted_function {
    const char *name;
    uintptr_t address; // Stays 0 when the library defines no such function.
    size_t size;
};

// Looks for functions by name, exported or not. It reads all names, so it is not for a hook.
void symbol_table_search(const struct loaded_library *library, struct wanted_function *wanted,
                         size_t count);
// The same for one function that the library exports. It opens no file.
bool symbol_table_exports(const struct layout *layout, const char *name);

// The name may be cut after 128 bytes.
typedef void named_visitor(const char *name, const Elf64_Sym *symbol, void *context);
// Visits what the library defines of one STT_ type, exported or not. Not for a hook either.
void symbol_table_names(const struct loaded_library *library, unsigned type, named_visitor *visit,
                        void *context);

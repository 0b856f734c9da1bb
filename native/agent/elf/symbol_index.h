// A library's functions, sorted by address. Their names stay in the file until one is needed.
// One thread at a time, inside a hook.
#pragma once

#include "elf/symbol_table.h"

struct indexed_function {
    uint32_t start, size; // As addresses in the file.
    uint32_t name;
};

struct symbol_index {
    struct symbol_table table;
    struct indexed_function *functions;
    size_t count;
};

// False when the table cannot be read, or holds more functions than `most`.
bool symbol_index_build(struct symbol_index *index, const struct image *image,
                        const struct symbol_table *table, size_t most);
void symbol_index_free(struct symbol_index *index);

// The name of the function that holds `address`, and its length; 0 when no symbol covers it.
// A symbol without a size counts only if it lies at `function_start`.
size_t symbol_index_name(const struct symbol_index *index, const struct image *image,
                         uint64_t address, uint64_t function_start, char *out, size_t size);

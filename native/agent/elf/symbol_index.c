// A library's functions, sorted by address.
#include "elf/symbol_index.h"

#include "base/memory.h"
#include "base/radix_sort.h"

enum {
    LOOK_BACK = 32
};

struct filling {
    struct symbol_index *index;
    size_t capacity;
    bool overflowed;
};

static void add_function(const Elf64_Sym *symbol, void *context) {
    struct filling *filling = context;
    struct symbol_index *index = filling->index;
    if (index->count == filling->capacity) {
        filling->overflowed = true;
    } else if (symbol->st_value <= UINT32_MAX && symbol->st_size <= UINT32_MAX) {
        index->functions[index->count++] = (struct indexed_function){
            (uint32_t)symbol->st_value, (uint32_t)symbol->st_size, symbol->st_name};
    }
}

static uint64_t start_of(const void *function) {
    return ((const struct indexed_function *)function)->start;
}

static bool sort_by_start(struct indexed_function *functions, size_t count) {
    struct radix_scratch *scratch = memory_map(radix_scratch_size(count, sizeof *functions));
    if (!scratch) {
        return false;
    }
    radix_sort(functions, count, sizeof *functions, start_of, scratch);
    memory_unmap(scratch);
    return true;
}

bool symbol_index_build(struct symbol_index *index, const struct image *image,
                        const struct symbol_table *table, size_t most) {
    struct filling filling = {index, table->count < most ? table->count : most, false};
    *index = (struct symbol_index){.table = *table};
    index->functions = memory_map((filling.capacity + 1) * sizeof *index->functions);
    if (index->functions && symbol_table_functions(image, table, add_function, &filling) &&
        !filling.overflowed && sort_by_start(index->functions, index->count)) {
        return true;
    }
    symbol_index_free(index);
    return false;
}

void symbol_index_free(struct symbol_index *index) {
    memory_unmap(index->functions);
    *index = (struct symbol_index){0};
}

static size_t count_up_to(const struct symbol_index *index, uint64_t address) {
    size_t low = 0;
    for (size_t high = index->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (index->functions[middle].start <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// Of several names for one function, the lowest score is the one that programs call:
// strdup before __strdup, and free before cfree.
static size_t alias_score(const char *name, size_t length) {
    return strspn(name, "_") << 16 | length;
}

size_t symbol_index_name(const struct symbol_index *index, const struct image *image,
                         uint64_t address, uint64_t function_start, char *out, size_t size) {
    const struct indexed_function *best = NULL;
    const struct indexed_function *in_out = NULL;
    size_t best_score = SIZE_MAX;
    size_t length = 0;
    size_t after = count_up_to(index, address);
    // Hand-written code has entry points inside other functions, so the nearest may not cover it.
    for (size_t back = 1; back <= after && back <= LOOK_BACK; back++) {
        const struct indexed_function *function = &index->functions[after - back];
        if (best && function->start != best->start) {
            break;
        }
        if (function->size ? address - function->start >= function->size
                           : function->start != function_start) {
            continue;
        }
        in_out = function;
        length = symbol_table_name(image, &index->table, function->name, out, size);
        if (length > 0 && alias_score(out, length) < best_score) {
            best = function;
            best_score = alias_score(out, length);
        }
    }
    if (best && best != in_out) {
        length = symbol_table_name(image, &index->table, best->name, out, size);
    }
    return length;
}

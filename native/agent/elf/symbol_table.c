// Finds a library's ELF symbol table and reads its symbols.
#include "elf/symbol_table.h"

#include "base/memory.h"

enum {
    MOST_SYMBOLS = 1 << 24,
    SYMBOLS_PER_READ = 2048,
    NAME_BYTES_PER_READ = 256,
    NAME_WINDOW_SIZE = 64 * 1024,
    LONGEST_WANTED_NAME = 128,
};

static bool read_section(const struct image *file, const Elf64_Ehdr *header, uint64_t index,
                         Elf64_Shdr *section) {
    return index < header->e_shnum &&
           image_read(file, section, sizeof *section, header->e_shoff + index * sizeof *section);
}

bool symbol_table_of_file(const struct image *file, struct symbol_table *table) {
    Elf64_Ehdr header;
    if (!image_read(file, &header, sizeof header, 0) || header.e_shentsize != sizeof(Elf64_Shdr)) {
        return false;
    }
    // Linkers put it last but two.
    Elf64_Shdr symbols;
    Elf64_Shdr names;
    for (size_t i = header.e_shnum; i > 0 && read_section(file, &header, i - 1, &symbols); i--) {
        if (symbols.sh_type == SHT_SYMTAB && read_section(file, &header, symbols.sh_link, &names)) {
            *table = (struct symbol_table){symbols.sh_offset, symbols.sh_size / sizeof(Elf64_Sym),
                                           names.sh_offset, names.sh_size};
            return table->count <= MOST_SYMBOLS;
        }
    }
    return false;
}

// The last symbol ends the chain of the highest bucket.
static uint64_t count_by_gnu_hash(struct cursor in) {
    uint64_t bucket_count = cursor_unsigned(&in, 4);
    uint64_t first_hashed = cursor_unsigned(&in, 4);
    uint64_t filter_words = cursor_unsigned(&in, 4);
    cursor_take(&in, 4 + filter_words * 8);
    uint64_t last = 0;
    for (struct cursor buckets = cursor_take(&in, bucket_count * 4); cursor_left(&buckets);) {
        uint64_t symbol = cursor_unsigned(&buckets, 4);
        last = symbol > last ? symbol : last;
    }
    if (last < first_hashed) {
        return 0;
    }
    cursor_take(&in, (last - first_hashed) * 4);
    while (!in.failed && !(cursor_unsigned(&in, 4) & 1)) {
        last++;
    }
    return in.failed ? 0 : last + 1;
}

bool symbol_table_of_memory(const struct layout *layout, struct symbol_table *table) {
    struct cursor old_hash = layout_bytes_from(layout, layout_dynamic_address(layout, DT_HASH));
    struct cursor gnu_hash = layout_bytes_from(layout, layout_dynamic_address(layout, DT_GNU_HASH));
    cursor_take(&old_hash, 4);
    *table = (struct symbol_table){
        .symbols = layout_dynamic_address(layout, DT_SYMTAB) - layout->start,
        .count = old_hash.failed ? count_by_gnu_hash(gnu_hash) : cursor_unsigned(&old_hash, 4),
        .names = layout_dynamic_address(layout, DT_STRTAB) - layout->start,
        .names_size = layout_dynamic(layout, DT_STRSZ),
    };
    return table->count > 0 && table->count <= MOST_SYMBOLS;
}

static uint64_t smaller(uint64_t first, uint64_t second) {
    return first < second ? first : second;
}

static bool visit_defined(const struct image *image, const struct symbol_table *table,
                          unsigned type, void (*visit)(const Elf64_Sym *symbol, void *context),
                          void *context) {
    Elf64_Sym *batch = memory_map(SYMBOLS_PER_READ * sizeof *batch);
    bool whole = batch != NULL;
    for (uint64_t done = 0; whole && done < table->count; done += SYMBOLS_PER_READ) {
        size_t count = smaller(table->count - done, SYMBOLS_PER_READ);
        whole =
            image_read(image, batch, count * sizeof *batch, table->symbols + done * sizeof *batch);
        for (size_t i = 0; whole && i < count; i++) {
            if (ELF64_ST_TYPE(batch[i].st_info) == type && batch[i].st_shndx != SHN_UNDEF &&
                batch[i].st_value != 0) {
                visit(&batch[i], context);
            }
        }
    }
    memory_unmap(batch);
    return whole;
}

bool symbol_table_functions(const struct image *image, const struct symbol_table *table,
                            void (*visit)(const Elf64_Sym *symbol, void *context), void *context) {
    return visit_defined(image, table, STT_FUNC, visit, context);
}

size_t symbol_table_name(const struct image *image, const struct symbol_table *table,
                         uint32_t offset, char *out, size_t size) {
    size_t most = offset < table->names_size ? smaller(table->names_size - offset, size - 1) : 0;
    size_t length = 0;
    out[0] = '\0';
    while (length < most) {
        size_t part = smaller(most - length, NAME_BYTES_PER_READ);
        if (!image_read(image, out + length, part, table->names + offset + length)) {
            return 0;
        }
        out[length + part] = '\0';
        size_t taken = strcspn(out + length, "@");
        length += taken;
        if (taken < part) {
            break;
        }
    }
    out[length] = '\0';
    return length;
}

struct search {
    const struct image *image;
    const struct symbol_table *table;
    named_visitor *visit;
    void *context;
    char *window; // Names mostly follow the order of their symbols.
    uint64_t window_start, window_size;
};

static const char *name_in_window(struct search *search, uint32_t offset) {
    const struct symbol_table *table = search->table;
    uint64_t end = smaller((uint64_t)offset + LONGEST_WANTED_NAME, table->names_size);
    if (offset >= table->names_size) {
        return "";
    }
    if (offset < search->window_start || end > search->window_start + search->window_size) {
        // A jump goes to a name that another symbol shares, and then back: read little for it.
        bool is_next = offset - search->window_start < search->window_size + LONGEST_WANTED_NAME;
        search->window_start = offset;
        search->window_size =
            smaller(is_next ? NAME_WINDOW_SIZE : NAME_BYTES_PER_READ, table->names_size - offset);
        if (!image_read(search->image, search->window, search->window_size,
                        table->names + offset)) {
            search->window_size = 0;
        }
        search->window[search->window_size] = '\0';
    }
    return search->window + (offset - search->window_start);
}

static void visit_with_name(const Elf64_Sym *symbol, void *context) {
    struct search *search = context;
    search->visit(name_in_window(search, symbol->st_name), symbol, search->context);
}

static void visit_names(struct search search, unsigned type) {
    search.window = memory_map(NAME_WINDOW_SIZE + 1);
    if (search.window) {
        visit_defined(search.image, search.table, type, visit_with_name, &search);
        memory_unmap(search.window);
    }
}

static void visit_exports(const struct layout *layout, unsigned type, named_visitor *visit,
                          void *context) {
    struct image image = image_in_memory(layout);
    struct symbol_table table;
    if (symbol_table_of_memory(layout, &table)) {
        visit_names((struct search){&image, &table, visit, context, NULL, 0, 0}, type);
    }
}

void symbol_table_names(const struct loaded_library *library, unsigned type, named_visitor *visit,
                        void *context) {
    struct image image;
    struct symbol_table table;
    if (image_open_file(&image, library) && symbol_table_of_file(&image, &table)) {
        visit_names((struct search){&image, &table, visit, context, NULL, 0, 0}, type);
    } else {
        visit_exports(&library->layout, type, visit, context);
    }
    image_close(&image);
}

struct wish_list {
    uintptr_t bias;
    struct wanted_function *wanted;
    size_t count;
};

// In .symtab, the current version of a symbol may follow its name.
static void match(const char *name, const Elf64_Sym *symbol, void *context) {
    const struct wish_list *list = context;
    for (struct wanted_function *each = list->wanted; each < list->wanted + list->count; each++) {
        const char *left = name;
        const char *right = each->name;
        for (; *right != '\0' && *left == *right; left++, right++) {
        }
        if (*right == '\0' && (*left == '\0' || strncmp(left, "@@", 2) == 0)) {
            each->address = list->bias + symbol->st_value;
            each->size = symbol->st_size;
        }
    }
}

void symbol_table_search(const struct loaded_library *library, struct wanted_function *wanted,
                         size_t count) {
    symbol_table_names(library, STT_FUNC, match,
                       &(struct wish_list){library->layout.bias, wanted, count});
}

bool symbol_table_exports(const struct layout *layout, const char *name) {
    struct wanted_function wanted = {.name = name};
    visit_exports(layout, STT_FUNC, match, &(struct wish_list){layout->bias, &wanted, 1});
    return wanted.address != 0;
}

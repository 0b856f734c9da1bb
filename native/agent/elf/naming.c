// Turns an address into an interned frame. Only libraries that show up in stacks are indexed, and
// the least recently used give way, which also disposes of those that were unloaded.
#include "elf/naming.h"

#include "base/lock.h"
#include "base/memory.h"
#include "base/notice.h"
#include "elf/hex.h"
#include "elf/symbol_index.h"

#include <limits.h>

enum {
    MOST_INDEXES = 256,
    MOST_FUNCTIONS = 700 * 1000, // In all indexes together: 8 MiB.
    NAME_SIZE = PATH_MAX,
};

struct known {
    uint64_t fingerprint; // 0 for a free place.
    uint64_t last_use;
    constant_ref constant;
    enum {
        NOT_INDEXED,
        INDEXED_FROM_FILE,
        INDEXED_FROM_MEMORY
    } state;
    struct symbol_index index;
};

struct tables {
    uint64_t uses;
    char text[NAME_SIZE];
    char build_id[BUILD_ID_TEXT_SIZE];
    struct known libraries[MOST_INDEXES];
};

static struct tables *tables;

static void drop_index(struct known *known) {
    symbol_index_free(&known->index);
    known->state = NOT_INDEXED;
}

static struct known *look_up(const struct loaded_library *library) {
    if (!tables) {
        tables = memory_map(sizeof *tables);
    }
    if (!tables) {
        return NULL;
    }
    struct known *known = tables->libraries;
    for (size_t i = 1; i < MOST_INDEXES && known->fingerprint != library->fingerprint; i++) {
        struct known *other = &tables->libraries[i];
        if (other->fingerprint == library->fingerprint || other->last_use < known->last_use) {
            known = other;
        }
    }
    if (known->fingerprint != library->fingerprint) {
        drop_index(known);
        *known = (struct known){.fingerprint = library->fingerprint};
    }
    known->last_use = ++tables->uses;
    if (known->constant == NO_CONSTANT) {
        image_path(library, tables->text, sizeof tables->text);
        layout_build_id(&library->layout, tables->build_id);
        known->constant = constants_library(tables->text, tables->build_id, library->layout.start);
    }
    return known;
}

static void keep_to_limit(void) {
    for (;;) {
        size_t functions = 0;
        struct known *oldest = NULL;
        for (size_t i = 0; i < MOST_INDEXES; i++) {
            struct known *known = &tables->libraries[i];
            functions += known->index.count;
            if (known->index.count > 0 && (!oldest || known->last_use < oldest->last_use)) {
                oldest = known;
            }
        }
        if (functions <= MOST_FUNCTIONS) {
            return;
        }
        drop_index(oldest);
    }
}

// Opens the image that holds the names of the library's index, which it builds if need be.
static struct image open_index(struct known *known, const struct loaded_library *library) {
    struct image image;
    struct symbol_table table;
    if (known->state == INDEXED_FROM_MEMORY) {
        return image_in_memory(&library->layout);
    }
    if (!image_open_file(&image, library)) {
        if (library->path[0] == '/') {
            notice_raise(
                "library-unreadable",
                "The file of %s cannot be read, so only its exported functions have names.",
                library->path);
        }
    } else if (known->state == INDEXED_FROM_FILE) {
        return image;
    } else if (symbol_table_of_file(&image, &table) &&
               symbol_index_build(&known->index, &image, &table, MOST_FUNCTIONS)) {
        known->state = INDEXED_FROM_FILE;
        keep_to_limit();
        return image;
    }
    image_close(&image);
    drop_index(known);
    image = image_in_memory(&library->layout);
    if (symbol_table_of_memory(&library->layout, &table)) {
        symbol_index_build(&known->index, &image, &table, MOST_FUNCTIONS);
    }
    known->state = INDEXED_FROM_MEMORY;
    keep_to_limit();
    return image;
}

static constant_ref intern_frame(struct known *known, const struct loaded_library *library,
                                 uint64_t address, uint64_t function_start) {
    char *name = tables->text;
    struct image image = open_index(known, library);
    size_t length =
        symbol_index_name(&known->index, &image, address, function_start, name, NAME_SIZE);
    image_close(&image);
    if (length == 0) {
        uint64_t shown = function_start ? function_start : address + 1;
        length = (size_t)(put_hex(stpcpy(name, "0x"), shown) - name);
    }
    bool is_mangled = strncmp(name, "_Z", 2) == 0;
    constant_ref symbol =
        is_mangled ? constants_mangled_symbol(name, length) : constants_symbol(name, length);
    return constants_frame(constants_function(known->constant, symbol), -1,
                           address < INT32_MAX ? (int32_t)(address + 1) : -1,
                           is_mangled ? FRAME_CPP : FRAME_NATIVE);
}

constant_ref naming_frame(const struct loaded_library *library, uintptr_t address,
                          uintptr_t function_start) {
    uintptr_t bias = library->layout.bias;
    constant_ref frame = NO_CONSTANT;
    lock_acquire(LOCK_FRAME_NAMES);
    struct known *known = look_up(library);
    if (known && known->constant != NO_CONSTANT) {
        frame = intern_frame(known, library, address - bias,
                             function_start ? function_start - bias : 0);
    }
    lock_release(LOCK_FRAME_NAMES);
    return frame;
}

constant_ref naming_library(const struct loaded_library *library) {
    lock_acquire(LOCK_FRAME_NAMES);
    struct known *known = look_up(library);
    constant_ref constant = known ? known->constant : NO_CONSTANT;
    lock_release(LOCK_FRAME_NAMES);
    return constant;
}

void naming_forget_constants(void) {
    for (size_t i = 0; tables && i < MOST_INDEXES; i++) {
        tables->libraries[i].constant = NO_CONSTANT;
    }
}

void naming_release(void) {
    for (size_t i = 0; tables && i < MOST_INDEXES; i++) {
        drop_index(&tables->libraries[i]);
    }
    memory_unmap(tables);
    tables = NULL;
}

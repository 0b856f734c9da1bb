#include "functions/functions.h"

#include "base/loaded.h"
#include "elf/slots.h"
#include "functions/selection.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

bool linked_in_allocator_is_hooked;
atomic_bool bundled_allocator_was_sampled;
uintptr_t bundled_allocators[BUNDLED_LIMIT];
uintptr_t real_functions[FUNCTION_COUNT];
HOT_DATA uintptr_t call_targets[FUNCTION_COUNT];

static uintptr_t public_addresses[FUNCTION_COUNT];
static size_t (*usable_size)(void *block);
static uintptr_t in_libc;
static void *allocator_base;
static char allocator_name[128];
static bool allocator_is_libc;
static bool cxx_is_stock;
static bool prefix_is_used[1024];

static size_t prefix_of(const char *symbol) {
    size_t hash = 0;
    for (int i = 0; i < 4 && symbol[i] != '\0'; i++) {
        hash = hash * 31 + (unsigned char)symbol[i];
    }
    return hash % COUNT_OF(prefix_is_used);
}

enum function functions_find(const char *symbol) {
    for (size_t i = 0; prefix_is_used[prefix_of(symbol)] && i < FUNCTION_COUNT; i++) {
        if (strcmp(symbol, hooked_functions[i].symbol) == 0) {
            return (enum function)i;
        }
    }
    return FUNCTION_COUNT;
}

static Dl_info library_of(uintptr_t address) {
    Dl_info info = {0};
    if (dladdr((void *)address, &info) == 0 || info.dli_fname == NULL) {
        return (Dl_info){.dli_fname = ""};
    }
    const char *slash = strrchr(info.dli_fname, '/');
    info.dli_fname = slash != NULL ? slash + 1 : info.dli_fname;
    return info;
}

struct nth_library {
    size_t skip;
    char path[PATH_MAX];
};

static int copy_nth_path(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    struct nth_library *wanted = context;
    if (wanted->skip-- > 0) {
        return 0;
    }
    snprintf(wanted->path, sizeof wanted->path, "%s", module->dlpi_name);
    return 1;
}

// The first library in load order that defines the symbol itself.
static uintptr_t definition_in_a_library(const char *symbol) {
    for (size_t index = 1;; index++) {
        struct nth_library library = {.skip = index};
        if (loaded_for_each(copy_nth_path, &library) == 0) {
            return 0;
        }
        void *handle = library.path[0] ? dlopen(library.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        if (handle != NULL) {
            void *found = dlsym(handle, symbol);
            dlclose(handle);
            Dl_info info;
            if (found && dladdr(found, &info) && strcmp(info.dli_fname, library.path) == 0) {
                return (uintptr_t)found;
            }
        }
    }
}

struct stub_query {
    const char *symbol;
    uintptr_t address;
    bool is_stub;
};

static void note_stub(const struct slot *slot, void *context) {
    struct stub_query *query = context;
    query->is_stub |= slot->own_stub == query->address && strcmp(slot->symbol, query->symbol) == 0;
}

static int search_executable(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    slots_for_each(module, note_stub, context);
    return 1;
}

// A stub leads through a slot that will be patched, so a hook that called it would call itself.
static uintptr_t definition_behind(const char *symbol, uintptr_t address) {
    struct stub_query query = {symbol, address, false};
    if (address != 0) {
        loaded_for_each(search_executable, &query);
    }
    return query.is_stub ? definition_in_a_library(symbol) : address;
}

static uintptr_t definition_of(const char *symbol) {
    return definition_behind(symbol, (uintptr_t)dlsym(RTLD_DEFAULT, symbol));
}

static bool is_cxx_runtime(Dl_info library) {
    return strncmp(library.dli_fname, "libstdc++.", strlen("libstdc++.")) == 0 ||
           strncmp(library.dli_fname, "libc++", strlen("libc++")) == 0;
}

static bool may_hook(enum function_origin origin, uintptr_t definition) {
    if (origin == FROM_ANYWHERE) {
        return true;
    }
    Dl_info library = library_of(definition);
    return (library.dli_fbase == allocator_base && !allocator_is_libc) ||
           (origin == FROM_ALLOCATOR_OR_CXX && is_cxx_runtime(library));
}

static bool all_operators_are_in(Dl_info runtime) {
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        if (hooked_functions[i].origin == FROM_ALLOCATOR_OR_CXX && public_addresses[i] != 0 &&
            (real_functions[i] == 0 ||
             library_of(real_functions[i]).dli_fbase != runtime.dli_fbase)) {
            return false;
        }
    }
    return true;
}

static void identify_allocator(void) {
    Dl_info library = library_of(definition_of("malloc"));
    allocator_base = library.dli_fbase;
    in_libc = definition_of("getpwent");
    allocator_is_libc = allocator_base == library_of(in_libc).dli_fbase;
    snprintf(allocator_name, sizeof allocator_name, "%s", library.dli_fname);
    // Another allocator's version would read a header that is not there.
    uintptr_t measure = definition_of("malloc_usable_size");
    if (library_of(measure).dli_fbase == allocator_base) {
        usable_size = (size_t (*)(void *))measure;
    }
}

// glibc keeps a library loaded for as long as one that found a symbol in it by RTLD_DEFAULT, and
// the agent is never unloaded.
static bool start(const struct options *options, struct failure *failure) {
    (void)failure;
    selection_set(options);
    atomic_store(&bundled_allocator_was_sampled, false);
    if (allocator_base == NULL) {
        identify_allocator();
    }
    bool had_cxx = real_functions[FUNCTION_new] != 0;
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        const struct hooked_function *function = &hooked_functions[i];
        if (real_functions[i] == 0 &&
            !(function->origin == FROM_OWN_INTERFACE && allocator_is_libc)) {
            prefix_is_used[prefix_of(function->symbol)] = true;
            public_addresses[i] = (uintptr_t)dlsym(RTLD_DEFAULT, function->symbol);
            uintptr_t definition = definition_behind(function->symbol, public_addresses[i]);
            if (definition != 0 && may_hook(function->origin, definition)) {
                real_functions[i] = call_targets[i] = definition;
            }
        }
    }
    if (!had_cxx) {
        Dl_info runtime = library_of(real_functions[FUNCTION_new]);
        cxx_is_stock = is_cxx_runtime(runtime) && all_operators_are_in(runtime);
    }
    dlerror();
    return true;
}

const struct part functions_part = {.start = start};

void functions_route(uintptr_t real, uintptr_t target) {
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        if (real_functions[i] == real) {
            __atomic_store_n(&call_targets[i], target, __ATOMIC_SEQ_CST);
        }
    }
}

uintptr_t functions_libc(void) {
    return in_libc;
}

bool functions_cxx_is_stock(void) {
    return cxx_is_stock;
}

const char *functions_allocator(void) {
    return allocator_name;
}

bool functions_allocator_is_libc(void) {
    return allocator_is_libc;
}

bool functions_allocator_is_jemalloc(void) {
    return strncmp(allocator_name, "libjemalloc.", strlen("libjemalloc.")) == 0;
}

bool functions_in_other_allocator(uintptr_t address) {
    return !allocator_is_libc && library_of(address).dli_fbase == allocator_base;
}

size_t functions_usable_size(void *block) {
    return usable_size != NULL ? usable_size(block) : 0;
}

uintptr_t functions_public_address(enum function function) {
    return public_addresses[function];
}

// Swaps the loader's own pointers to the allocator, which lie in its read-only data.
#include "hooks/loader_heap.h"

#include "base/memory.h"
#include "base/notice.h"
#include "base/probe.h"
#include "elf/loaded.h"
#include "functions/functions.h"
#include "hooks/addresses.h"
#include "options/options.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

static void store(uintptr_t *word, uintptr_t value) {
    size_t size = memory_page_size();
    uintptr_t page = (uintptr_t)word & ~(size - 1);
    bool unlocks = !probe_writable((uintptr_t)word);
    if (unlocks && syscall(SYS_mprotect, page, size, PROT_READ | PROT_WRITE) != 0) {
        return;
    }
    __atomic_store_n(word, value, __ATOMIC_SEQ_CST);
    if (unlocks) {
        syscall(SYS_mprotect, page, size, PROT_READ);
    }
}

// free comes first, so that no block is seen whose free is not.
static const enum function functions[] = {FUNCTION_free, FUNCTION_realloc, FUNCTION_malloc,
                                          FUNCTION_calloc};

// Before glibc 2.32 the loader has relocations for them, which are patched like any library's.
// musl's loader is libc itself, with an allocator that is private to it.
static bool loader_has_pointers(void) {
#ifdef __GLIBC__
    char *minor = NULL;
    return strtol(gnu_get_libc_version(), &minor, 10) > 2 || strtol(minor + 1, NULL, 10) >= 32;
#else
    return false;
#endif
}

// The word of the loader's that leads to this function, or NULL.
static uintptr_t *find_pointer(enum function function) {
    struct loaded_library loader;
    const Elf64_Phdr *fixed = NULL;
    // The kernel gives no base when the loader was run as the program.
    uintptr_t inside = getauxval(AT_BASE) != 0 ? getauxval(AT_BASE)
                                               : (uintptr_t)dlsym(RTLD_DEFAULT, "__tls_get_addr");
    if (real_functions[function] == 0 || !loaded_find(inside, &loader) ||
        !(fixed = layout_header(&loader.layout, PT_GNU_RELRO))) {
        return NULL;
    }
    uintptr_t public_address = functions_public_address(function);
    uintptr_t *words = (uintptr_t *)(loader.layout.bias + fixed->p_vaddr);
    for (size_t i = 0; i < fixed->p_memsz / sizeof *words; i++) {
        if (words[i] == real_functions[function] || words[i] == hook_addresses[function] ||
            words[i] == public_address) {
            return &words[i];
        }
    }
    return NULL;
}

static uintptr_t *pointers[COUNT_OF(functions)];

static void hook(void) {
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        pointers[i] = find_pointer(functions[i]);
        if (!pointers[i]) {
            notice_raise("unknown-loader-heap",
                         "The loader's own calls of malloc could not be followed. Its blocks are "
                         "not counted, and a block that only a loaded library's thread-local "
                         "variable points to may look lost.");
            return;
        }
    }
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        // One that leads to the program's own stub passes a slot that is hooked already.
        if (*pointers[i] == real_functions[functions[i]]) {
            store(pointers[i], hook_addresses[functions[i]]);
        }
    }
}

static bool start(const struct options *options, struct failure *failure) {
    (void)failure;
    if ((options->totals || options->exit_scan) && loader_has_pointers()) {
        hook();
    }
    return true;
}

static void stop(void) {
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (pointers[i] && *pointers[i] == hook_addresses[functions[i]]) {
            store(pointers[i], real_functions[functions[i]]);
        }
    }
}

const struct part loader_heap_part = {.start = start, .stop = stop};

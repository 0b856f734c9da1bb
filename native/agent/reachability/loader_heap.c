// Swaps the loader's own pointers to the allocator, which lie in its read-only data.
#include "reachability/loader_heap.h"

#include "base/memory.h"
#include "base/probe.h"
#include "elf/loaded.h"
#include "hooks/functions.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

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

static void swap(enum function function, bool installs) {
    struct loaded_library loader;
    const Elf64_Phdr *fixed = NULL;
    // musl's loader is libc itself, with an allocator that is private to it.
    if (!loaded_find(getauxval(AT_BASE), &loader) || !strstr(loader.path, "ld-linux") ||
        !(fixed = layout_header(&loader.layout, PT_GNU_RELRO))) {
        return;
    }
    uintptr_t real = real_functions[function];
    uintptr_t hook = hooked_functions[function].hook;
    uintptr_t *words = (uintptr_t *)(loader.layout.bias + fixed->p_vaddr);
    for (size_t i = 0; real != 0 && i < fixed->p_memsz / sizeof *words; i++) {
        if (words[i] == (installs ? real : hook)) {
            store(&words[i], installs ? hook : real);
        }
    }
}

// free comes first, so that no block is seen whose free is not.
static const enum function functions[] = {FUNCTION_free, FUNCTION_realloc, FUNCTION_malloc,
                                          FUNCTION_calloc};

void loader_heap_hook(void) {
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        swap(functions[i], true);
    }
}

void loader_heap_unhook(void) {
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        swap(functions[i], false);
    }
}

// dl_iterate_phdr, kept apart from fork. glibc does not reset that function's lock in a child,
// whose next dlopen or C++ exception would then wait for ever for a thread of ours.
// Never from an allocation hook.
#pragma once

#include "base/span.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

typedef int module_visitor(struct dl_phdr_info *module, size_t size, void *context);

// A visitor that iterates again calls dl_iterate_phdr itself.
int loaded_for_each(module_visitor *visit, void *context);
// Whether a segment with all these PF_ flags holds the address. Others may lie between segments.
bool loaded_module_holds(const struct dl_phdr_info *module, uintptr_t address, unsigned flags);
// From the first to the last of a library's segments with all these PF_ flags. Zeros for none.
struct span loaded_span(uintptr_t bias, const Elf64_Phdr *headers, size_t count, unsigned flags);

static inline struct span loaded_module_span(const struct dl_phdr_info *module) {
    return loaded_span(module->dlpi_addr, module->dlpi_phdr, module->dlpi_phnum, 0);
}

// That of the library which holds the address, or zeros.
struct span loaded_span_at(uintptr_t address);

void loaded_before_fork(void);
void loaded_after_fork_in_parent(void);
void loaded_after_fork_in_child(void);

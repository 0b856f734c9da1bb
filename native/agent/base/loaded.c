#include "base/loaded.h"

#include "base/clock.h"
#include "base/wakeup.h"

// Either side may hold a lock of the program's that the other needs, so neither waits for long.
#define PATIENCE (250 * MILLISECOND)

static atomic_uint iterations;
static atomic_uint forks;
static struct wakeup change;

static bool await_zero(atomic_uint *count) {
    int64_t deadline = clock_monotonic() + PATIENCE;
    for (unsigned seen = wakeup_read(&change); atomic_load(count) > 0;
         seen = wakeup_read(&change)) {
        int64_t left = deadline - clock_monotonic();
        if (left <= 0) {
            return false;
        }
        wakeup_wait(&change, seen, left);
    }
    return true;
}

static void end_iteration(void) {
    atomic_fetch_sub(&iterations, 1);
    if (atomic_load(&forks) > 0) {
        wakeup_send(&change);
    }
}

int loaded_for_each(module_visitor *visit, void *context) {
    atomic_fetch_add(&iterations, 1);
    for (bool is_patient = true; is_patient && atomic_load(&forks) > 0;) {
        end_iteration();
        is_patient = await_zero(&forks);
        atomic_fetch_add(&iterations, 1);
    }
    int result = dl_iterate_phdr(visit, context);
    end_iteration();
    return result;
}

bool loaded_module_holds(const struct dl_phdr_info *module, uintptr_t address, unsigned flags) {
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags &&
            address - (module->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
            return true;
        }
    }
    return false;
}

struct span loaded_span(uintptr_t bias, const Elf64_Phdr *headers, size_t count, unsigned flags) {
    struct span span = {0};
    // Segments come in the order of their addresses.
    for (const Elf64_Phdr *segment = headers; segment < headers + count; segment++) {
        if (segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags) {
            span.start = span.end == 0 ? bias + segment->p_vaddr : span.start;
            span.end = bias + segment->p_vaddr + segment->p_memsz;
        }
    }
    return span;
}

static int widen_to_library(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    struct span *span = context;
    bool is_found = loaded_module_holds(module, span->start, 0);
    *span = is_found ? loaded_module_span(module) : *span;
    return is_found;
}

struct span loaded_span_at(uintptr_t address) {
    struct span span = {address, address};
    return loaded_for_each(widen_to_library, &span) != 0 ? span : (struct span){0};
}

void loaded_before_fork(void) {
    atomic_fetch_add(&forks, 1);
    await_zero(&iterations);
}

void loaded_after_fork_in_parent(void) {
    atomic_fetch_sub(&forks, 1);
    wakeup_send(&change);
}

void loaded_after_fork_in_child(void) {
    atomic_store(&forks, 0);
    atomic_store(&iterations, 0);
}

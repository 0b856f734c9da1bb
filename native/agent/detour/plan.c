#include "detour/plan.h"

#include "detour/stubs.h"
#include "freeze/freeze.h"
#include "hooks/addresses.h"
#include "hooks/any_call.h"
#include "stack/capture.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>

// PROT_BTI, where the loader has given it: the library asks for it, and the processor has it.
static int branch_protection(const struct layout *layout) {
#if defined(__aarch64__) && defined(__GLIBC__)
    enum {
        PROPERTY_HEADER = 0x6474e553,
        NOTE_HEAD_SIZE = 16,
        HAS_BTI = 1 << 17,
        PROTECTS_BRANCHES = 0x10
    };
    const uint64_t features = 0xc0000000;
    const Elf64_Phdr *header = layout_header(layout, PROPERTY_HEADER);
    if (header == NULL || !(getauxval(AT_HWCAP2) & HAS_BTI)) {
        return 0;
    }
    struct cursor rest = layout_bytes_from(layout, layout->bias + header->p_vaddr);
    struct cursor in = cursor_take(&rest, header->p_memsz);
    for (cursor_take(&in, NOTE_HEAD_SIZE); !in.failed && cursor_left(&in);) {
        uint64_t type = cursor_unsigned(&in, 4);
        struct cursor value = cursor_take(&in, (cursor_unsigned(&in, 4) + 7) & ~(uint64_t)7);
        if (type == features) {
            return cursor_unsigned(&value, 4) & 1 ? PROTECTS_BRANCHES : 0;
        }
    }
#endif
    (void)layout;
    return 0;
}

static struct entries segment_at(const struct layout *layout, uintptr_t address) {
    for (size_t i = 0; i < layout->header_count; i++) {
        const Elf64_Phdr *header = &layout->headers[i];
        uintptr_t start = layout->bias + header->p_vaddr;
        if (header->p_type == PT_LOAD && (header->p_flags & (PF_R | PF_X)) == (PF_R | PF_X) &&
            address - start < header->p_filesz) {
            int protection = PROT_READ | PROT_EXEC | (header->p_flags & PF_W ? PROT_WRITE : 0);
            return (struct entries){.segment = {start, start + header->p_filesz},
                                    .protection = protection | branch_protection(layout)};
        }
    }
    return (struct entries){0};
}

// The process's own functions go to the hooks that the GOT leads to, which then skip the entry.
static struct detour detour_of(enum function function, const struct wanted_function *found,
                               unsigned number) {
    bool is_of_process = found->address == real_functions[function];
    return (struct detour){found->address, found->size,
                           is_of_process ? hook_addresses[function] : (uintptr_t)forward_any_call,
                           (uint16_t)call_tag(function, number)};
}

static bool fill_stubs(const struct plan *plan, const struct entries *entries,
                       const struct wanted_function *functions, struct failure *failure) {
    struct stub *stub = entries->stubs;
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        const struct wanted_function *found = &functions[i];
        if (found->address == 0) {
            continue;
        }
        const char *refusal =
            found->address < entries->segment.start || found->address > entries->segment.end ||
                    found->size > entries->segment.end - found->address
                ? "lies apart from the allocator's other code"
                : prologue_plan(stub++, detour_of((enum function)i, found, plan->number));
        if (refusal) {
            return fail(failure, "%s cannot be patched safely, because its entry %s", found->name,
                        refusal);
        }
    }
    return stubs_make_executable(entries->stubs, entries->count) ||
           fail(failure, "the system's policy forbids new code in this process");
}

static bool make_stubs(struct plan *plan, const struct loaded_library *library,
                       struct failure *failure) {
    const struct wanted_function *functions = allocator_functions(library, &plan->spelling);
    struct entries entries = {0};
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        if (functions[i].address != 0) {
            entries = entries.count ? entries : segment_at(&library->layout, functions[i].address);
            entries.count++;
        }
    }
    if (entries.segment.end == 0) {
        return fail(failure, "its code cannot be read");
    }
    entries.stubs = stubs_map(entries.segment, entries.count);
    if (!entries.stubs) {
        return fail(failure, "there is no free address space near it");
    }
    if (!fill_stubs(plan, &entries, functions, failure)) {
        stubs_unmap(entries.stubs, entries.count);
        return false;
    }
    plan->entries = entries;
    bundled_allocators[plan->number] = entries.stubs[0].function;
    stack_forget_called(plan->number);
    return true;
}

static void route_hooks(const struct entries *entries, bool past_the_entry) {
    for (const struct stub *stub = entries->stubs; stub < entries->stubs + entries->count; stub++) {
        functions_route(stub->function,
                        past_the_entry ? (uintptr_t)stub->original : stub->function);
    }
}

static const char *explain(int error) {
    switch (error) {
    case FREEZE_UNDER_FILTER:
        return "the process runs under a seccomp filter, which may kill it for stopping its "
               "threads with ptrace";
    case EPERM:
        return "the process may not stop its own threads with ptrace, as when a debugger is "
               "attached";
    case EACCES:
        return "the system's policy forbids writing to code";
    case EBUSY:
        return "a thread's signal handler would return into the bytes that change";
    case ETIMEDOUT:
        return "a thread did not stop in time, perhaps because it waits for a disk";
    default:
        return strerror(error);
    }
}

bool plan_install(struct plan *plan, const struct loaded_library *library, bool has_run,
                  struct failure *failure) {
    struct entries *entries = &plan->entries;
    if (entries_are_patched(entries)) {
        return true;
    }
    // Another tool has written there since. If it moved a jump of ours, that still leads here.
    if (entries_have_changed(entries)) {
        return fail(failure, "another tool has changed its entries");
    }
    if (entries->count == 0 && !make_stubs(plan, library, failure)) {
        return false;
    }
    // First, or a hook would call itself through the patched entry.
    route_hooks(entries, true);
    int error = entries_write(entries, has_run ? ENTRIES_INSTALL : ENTRIES_INSTALL_UNUSED);
    if (error != 0) {
        route_hooks(entries, false);
    }
    return error == 0 || fail(failure, "%s", explain(error));
}

void plan_remove(struct plan *plan) {
    if (entries_are_patched(&plan->entries) && entries_write(&plan->entries, ENTRIES_REMOVE) == 0 &&
        !entries_have_changed(&plan->entries)) {
        route_hooks(&plan->entries, false);
    }
}

void plan_forget(struct plan *plan) {
    if (plan->entries.count > 0) {
        stubs_unmap(plan->entries.stubs, plan->entries.count);
    }
    *plan = (struct plan){0};
}

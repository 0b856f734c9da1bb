#include "hooks/patch.h"

#include "base/loaded.h"
#include "base/memory.h"
#include "base/probe.h"
#include "elf/slots.h"
#include "functions/functions.h"
#include "hooks/addresses.h"
#include "hooks/gaps.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum binding {
    BOUND_TO_HOOK,
    BOUND_TO_REAL,
    NOT_BOUND_YET,
    BOUND_ELSEWHERE, // To a private allocator, or to another tool's hook.
    NOT_OUR_BUSINESS,
};

struct job {
    const struct dl_phdr_info *module;
    struct patch_scope scope;
    unsigned roles;         // A bit for each function_role to patch.
    uintptr_t other_malloc; // What malloc or one of its kin is bound to, if that is elsewhere.
    size_t unpatched;
};

static uintptr_t load(const struct slot *slot) {
    return __atomic_load_n(slot->word, __ATOMIC_RELAXED);
}

// Page protections end as they began, whoever set them.
static bool swap(const struct job *job, const struct slot *slot, uintptr_t from, uintptr_t to) {
    uintptr_t address = (uintptr_t)slot->word;
    size_t page_size = memory_page_size();
    uintptr_t page = address & ~(page_size - 1);
    if (loaded_module_holds(job->module, address, PF_X)) {
        return false;
    }
    bool unlocks = !probe_writable(address);
    if (unlocks && errno != EFAULT) {
        return false; // A sandbox refused the question, and a guess could lock the program's data.
    }
    if (unlocks && syscall(SYS_mprotect, page, page_size, PROT_READ | PROT_WRITE) != 0) {
        return false;
    }
    __atomic_compare_exchange_n(slot->word, &from, to, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
    if (unlocks) {
        syscall(SYS_mprotect, page, page_size, PROT_READ);
    }
    return true;
}

static enum function hooked_function_of(const struct slot *slot) {
    enum function function = functions_find(slot->symbol);
    return function != FUNCTION_COUNT && real_functions[function] != 0 ? function : FUNCTION_COUNT;
}

// Whether the module's call would surely reach the real function. One that brings a definition of
// its own may have been loaded to prefer it, unless it is a part of the C or C++ runtime.
static bool binds_globally(const struct job *job, const struct slot *slot, uintptr_t real) {
    const char *path = job->module->dlpi_name;
    return slot->own_definition == 0 || slot->own_definition == real ||
           strstr(path, "/libc.so") != NULL || strstr(path, "/libstdc++.so") != NULL;
}

static enum binding binding_of(const struct job *job, const struct slot *slot,
                               enum function function, uintptr_t value) {
    if (value == hook_addresses[function]) {
        return BOUND_TO_HOOK;
    }
    if (value == real_functions[function]) {
        return BOUND_TO_REAL;
    }
    // A call through the executable's stub arrives at the executable's own slot.
    bool is_stub = value == functions_public_address(function);
    if (slot->kind == SLOT_DATA || is_stub || value == 0) {
        return NOT_OUR_BUSINESS;
    }
    if (slot->kind == SLOT_CALL && value != slot->own_definition &&
        loaded_module_holds(job->module, value, PF_X)) {
        return binds_globally(job, slot, real_functions[function]) ? NOT_BOUND_YET
                                                                   : NOT_OUR_BUSINESS;
    }
    return BOUND_ELSEWHERE;
}

static bool is_delete(enum function function) {
    return hooked_functions[function].role == ROLE_FREES &&
           hooked_functions[function].origin == FROM_ALLOCATOR_OR_CXX;
}

static enum function wanted_function_of(const struct job *job, const struct slot *slot) {
    enum function function = hooked_function_of(slot);
    bool is_left_alone = function != FUNCTION_COUNT &&
                         ((is_delete(function) && !job->scope.deletes) ||
                          (hooked_functions[function].role == ROLE_MAPS && !job->scope.mappings));
    return is_left_alone ? FUNCTION_COUNT : function;
}

static void survey_slot(const struct slot *slot, void *context) {
    struct job *job = context;
    enum function function = wanted_function_of(job, slot);
    if (function == FUNCTION_COUNT) {
        return;
    }
    uintptr_t value = load(slot);
    enum binding binding = binding_of(job, slot, function, value);
    job->unpatched += binding == BOUND_TO_REAL || binding == NOT_BOUND_YET;
    bool is_core = function == FUNCTION_malloc || function == FUNCTION_calloc ||
                   function == FUNCTION_realloc || function == FUNCTION_free;
    if (is_core && binding == BOUND_ELSEWHERE) {
        job->other_malloc = value;
    }
}

static void install_slot(const struct slot *slot, void *context) {
    struct job *job = context;
    enum function function = wanted_function_of(job, slot);
    if (function == FUNCTION_COUNT || !(job->roles >> hooked_functions[function].role & 1U)) {
        return;
    }
    uintptr_t value = load(slot);
    enum binding binding = binding_of(job, slot, function, value);
    bool is_safe = binding == BOUND_TO_REAL || (binding == NOT_BOUND_YET && job->other_malloc == 0);
    if (is_safe && !swap(job, slot, value, hook_addresses[function])) {
        gaps_note_unwritable(job->module);
    }
}

void patch_install(const struct dl_phdr_info *module, struct patch_scope scope) {
    struct job job = {.module = module, .scope = scope};
    if (loaded_module_holds(module, (uintptr_t)patch_install, PF_X)) {
        return;
    }
    slots_for_each(module, survey_slot, &job);
    if (job.other_malloc != 0) {
        gaps_note_bound_elsewhere(module, job.other_malloc, scope.entries);
    }
    if (job.unpatched == 0) {
        return;
    }
    // Frees come first, so that no block is sampled whose free would be missed.
    job.roles = 1U << ROLE_FREES | 1U << ROLE_WATCHES;
    slots_for_each(module, install_slot, &job);
    job.roles = 1U << ROLE_MAPS;
    job.roles |= job.other_malloc != 0 ? 0 : 1U << ROLE_RESIZES | 1U << ROLE_ALLOCATES;
    slots_for_each(module, install_slot, &job);
}

struct audit {
    struct job job;
    bool hooks_malloc, hooks_free, has_gap;
};

static void audit_slot(const struct slot *slot, void *context) {
    struct audit *audit = context;
    enum function function = hooked_function_of(slot);
    if (function == FUNCTION_COUNT || hooked_functions[function].role > ROLE_RESIZES) {
        return;
    }
    enum binding binding = binding_of(&audit->job, slot, function, load(slot));
    // One form of delete may call another, on its way to free.
    bool leads_on = is_delete(function) && (binding == BOUND_TO_REAL || binding == NOT_BOUND_YET);
    audit->has_gap |= binding != BOUND_TO_HOOK && !leads_on;
    audit->hooks_malloc |= function == FUNCTION_malloc;
    audit->hooks_free |= function == FUNCTION_free;
}

bool patch_is_complete(const struct dl_phdr_info *module) {
    struct audit audit = {.job.module = module};
    slots_for_each(module, audit_slot, &audit);
    return audit.hooks_malloc && audit.hooks_free && !audit.has_gap;
}

static void remove_slot(const struct slot *slot, void *context) {
    enum function function = hooked_function_of(slot);
    if (function != FUNCTION_COUNT && load(slot) == hook_addresses[function]) {
        swap(context, slot, hook_addresses[function], real_functions[function]);
    }
}

void patch_remove(const struct dl_phdr_info *module) {
    struct job job = {.module = module};
    slots_for_each(module, remove_slot, &job);
}

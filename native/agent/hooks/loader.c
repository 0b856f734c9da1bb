#include "hooks/loader.h"

#include "base/clock.h"
#include "base/loaded.h"
#include "base/lock.h"
#include "elf/modules.h"
#include "elf/slots.h"
#include "hooks/addresses.h"
#include "hooks/forward.h"
#include "hooks/gaps.h"
#include "hooks/patch.h"
#include "hotspot/hotspot.h"
#include "options/options.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <time.h>

// A look over all libraries holds up dlopen, so it gets a thousandth of the time at most.
enum {
    REST_PER_REVIEW = 1000
};

struct load_counts {
    unsigned long long loads;
    unsigned long long unloads;
};

static atomic_bool is_active;
static atomic_uint threads_catching_up;
static struct patch_scope least_scope;
static int64_t next_review;

// Taken inside the loader's own lock, never around it.
static struct bare_lock lock;
static struct load_counts patched_counts;
static size_t patched_count;     // New libraries join the end of the loader's list.
static uint64_t reviewed_digest; // Of all slots, as the last review found them.

struct pass {
    struct load_counts settled; // Every load up to here has been relocated.
    bool covers_all;
    bool is_needed;
    size_t index;
    size_t first;
    size_t end;
    void (*visit)(const struct dl_phdr_info *module, struct pass *pass);
    uint64_t digest;
};

static int read_load_counts(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    struct pass *pass = context;
    pass->settled = (struct load_counts){module->dlpi_adds, module->dlpi_subs};
    bare_lock_acquire(&lock, LOCK_LOADER);
    pass->is_needed = memcmp(&pass->settled, &patched_counts, sizeof patched_counts) != 0;
    bare_lock_release(&lock, LOCK_LOADER);
    return 1;
}

static int count_module(struct dl_phdr_info *module, size_t size, void *context) {
    (void)module;
    (void)size;
    ++*(size_t *)context;
    return 0;
}

static int visit_if_settled(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    struct pass *pass = context;
    if (pass->index >= pass->first && pass->index < pass->end) {
        pass->visit(module, pass);
    }
    pass->index++;
    return 0;
}

static void visit_modules(struct pass *pass,
                          void (*visit)(const struct dl_phdr_info *module, struct pass *pass)) {
    pass->index = 0;
    pass->visit = visit;
    dl_iterate_phdr(visit_if_settled, pass);
}

static void digest_module(const struct dl_phdr_info *module, struct pass *pass) {
    pass->digest = slots_digest(module, pass->digest);
}

// It goes first, since it decides how much of the others needs patching.
static void patch_cxx_runtime(const struct dl_phdr_info *module, struct pass *pass) {
    (void)pass;
    if (functions_cxx_is_stock() &&
        loaded_module_holds(module, real_functions[FUNCTION_new], PF_X)) {
        patch_install(module, least_scope);
        atomic_store(&cxx_runtime_is_hooked, patch_is_complete(module));
    }
}

static void patch_module(const struct dl_phdr_info *module, struct pass *pass) {
    (void)pass;
    struct patch_scope scope = least_scope;
    scope.deletes |= !atomic_load(&cxx_runtime_is_hooked);
    patch_install(module, scope);
}

// The digest is taken first, so that a slot which changes during a review leads to another.
static bool has_work(struct pass *pass) {
    if (!pass->covers_all) {
        return true;
    }
    visit_modules(pass, digest_module);
    bool slots_changed = pass->digest != reviewed_digest;
    reviewed_digest = pass->digest;
    return slots_changed || pass->is_needed;
}

// Runs as the first callback of an iteration, so that glibc's list stands still throughout.
static int patch_settled_modules(struct dl_phdr_info *executable, size_t size, void *context) {
    (void)size;
    struct pass *pass = context;
    bare_lock_acquire(&lock, LOCK_LOADER);
    dl_iterate_phdr(count_module, &pass->end);
#ifdef __GLIBC__
    // glibc lists a library before it has relocated it and made its GOT read-only.
    size_t unsettled = executable->dlpi_adds - pass->settled.loads;
    pass->end -= unsettled < pass->end ? unsettled : pass->end;
#endif
    bool list_only_grew = executable->dlpi_subs == patched_counts.unloads;
    pass->first = list_only_grew && !pass->covers_all ? patched_count : 0;
    if (atomic_load(&is_active) && has_work(pass)) {
        visit_modules(pass, patch_cxx_runtime);
        visit_modules(pass, patch_module);
        gaps_tell();
        patched_counts = (struct load_counts){pass->settled.loads, executable->dlpi_subs};
        patched_count = pass->end;
    }
    bare_lock_release(&lock, LOCK_LOADER);
    return 1;
}

// dladdr needs the lock that dlopen holds from start to end.
static void wait_for_loads_under_way(void) {
    Dl_info unused;
    dladdr(NULL, &unused);
}

// For a JVM that is loaded after the recording began. Only once it is ready does it stay loaded.
static bool has_found_late_jvm(void) {
    if (real_functions[FUNCTION_define_class] != 0 || !vm_is_ready()) {
        return false;
    }
    for (size_t i = FUNCTION_define_class; i <= FUNCTION_lookup_define_class; i++) {
        call_targets[i] = vm_function(hooked_functions[i].symbol);
        real_functions[i] = call_targets[i];
    }
    return real_functions[FUNCTION_define_class] != 0;
}

static void catch_up(bool covers_all) {
    if (!atomic_load(&is_active)) {
        return;
    }
    int saved_errno = errno;
    struct guard_frame before = guard_enter(GUARD_AGENT);
    atomic_fetch_add(&threads_catching_up, 1);
    struct pass pass = {.covers_all = covers_all};
    loaded_for_each(read_load_counts, &pass);
    pass.is_needed |= covers_all && has_found_late_jvm();
    if (atomic_load(&is_active) && (pass.is_needed || covers_all)) {
        wait_for_loads_under_way();
        modules_refresh();
        vm_discover();
        loaded_for_each(patch_settled_modules, &pass);
    } else if (atomic_load(&is_active) && vm_is_starting()) {
        vm_discover();
    }
    atomic_fetch_sub(&threads_catching_up, 1);
    guard_leave(before);
    errno = saved_errno;
}

void loader_catch_up(void) {
    if (this_thread.guard == GUARD_NONE) {
        catch_up(false);
    }
}

// A lazy binding that was under way can overwrite a hook, and a slot that was left unbound gets
// bound later.
void loader_poll(void) {
    int64_t began = clock_monotonic();
    bool reviews = began >= next_review;
    catch_up(reviews);
    if (reviews) {
        int64_t rest = (clock_monotonic() - began) * REST_PER_REVIEW;
        next_review = began + (rest < SECOND ? SECOND : (rest < 60 * SECOND ? rest : 60 * SECOND));
    }
}

// Puts __gmon_start__ where the libraries that are loaded from now on will find it.
static void join_global_scope(void) {
    static bool has_joined;
    Dl_info self;
    if (!has_joined && dladdr(&has_joined, &self) != 0) {
        has_joined = dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL) != NULL;
    }
}

static bool start(const struct options *options, struct failure *failure) {
    (void)failure;
    // Deletes that are not asked for are still hooked, unless they are sure to reach free.
    least_scope = (struct patch_scope){.mappings = !options->nommap,
                                       .deletes = options_need_every_call(options),
                                       .entries = options->entries};
    reviewed_digest = 0;
    atomic_store(&cxx_runtime_is_hooked, false);
    join_global_scope();
    atomic_store(&is_active, true);
    catch_up(true);
    return true;
}

static int restore_module(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    (void)context;
    bare_lock_acquire(&lock, LOCK_LOADER);
    patch_remove(module);
    bare_lock_release(&lock, LOCK_LOADER);
    return 0;
}

void loader_freeze(void) {
    atomic_store(&is_active, false);
    while (atomic_load(&threads_catching_up) > 0) {
        nanosleep(&(struct timespec){0, MILLISECOND}, NULL);
    }
}

void loader_stop(void) {
    loader_freeze();
    loaded_for_each(restore_module, NULL);
}

static void after_fork(void) {
    atomic_store(&is_active, false);
    atomic_store(&threads_catching_up, 0);
    bare_lock_reset(&lock);
}

const struct part loader_part = {.start = start, .stop = loader_stop, .after_fork = after_fork};

HOOK int hook_dlclose(void *handle) {
    int result = REAL(dlclose, __typeof__(dlclose))(handle);
    loader_catch_up();
    return result;
}

struct dlsym_plan {
    uintptr_t result;
    uintptr_t real_dlsym;
};

// JNA and the foreign function API call malloc and free through dlsym, so they get the hooks.
// An allocator or a wrapper that looks for the function below it must get the real one.
static uintptr_t hook_for_lookup(void *handle, const char *symbol, uintptr_t caller) {
    enum function function = functions_find(symbol);
    if (function == FUNCTION_COUNT || handle == RTLD_NEXT || real_functions[function] == 0 ||
        hooked_functions[function].role > ROLE_RESIZES || functions_in_other_allocator(caller)) {
        return 0;
    }
    bool is_real = (uintptr_t)dlsym(handle, symbol) == real_functions[function];
    return is_real ? hook_addresses[function] : 0;
}

// Called by hook_dlsym, in trampolines.S.
HOOK struct dlsym_plan before_dlsym(void *handle, const char *symbol, uintptr_t caller) {
    struct dlsym_plan plan = {0, real_functions[FUNCTION_dlsym]};
    if (this_thread.guard == GUARD_NONE && atomic_load(&is_active)) {
        catch_up(false);
        plan.result = hook_for_lookup(handle, symbol, caller);
    }
    return plan;
}

// The hooks on mmap, munmap, mremap and mprotect.
#include "mappings/mappings.h"
#include "hooks/forward.h"
#include "mappings/ledger.h"
#include "trace/trace.h"

#include <errno.h>
#include <sys/mman.h>

// Old headers lack MREMAP_DONTUNMAP.
enum {
    REMAP_KEEPS_OLD = 4
};

typedef void *map_function(void *, size_t, int, int, int, off_t);
typedef int unmap_function(void *, size_t);
typedef void *remap_function(void *, size_t, size_t, int, ...);
typedef int protect_function(void *, size_t, int);

#define THIS_CALL(id)                                                                              \
    ((struct mapping_call){FUNCTION_##id, (uintptr_t)__builtin_return_address(0), ledger_ticket()})

static void trace(struct traced_call call, bool failed) {
    if (this_thread.guard == GUARD_NONE) {
        call.error = failed ? errno : 0;
        call.result = failed ? 0 : call.result;
        trace_call(&call);
    }
}

static void *map(struct mapping_call call, void *hint, size_t size, int protection, int flags,
                 int fd, off_t offset) {
    void *start =
        ((map_function *)real_functions[call.function])(hint, size, protection, flags, fd, offset);
    if (start != MAP_FAILED) {
        mappings_mapped(call, (uintptr_t)start, size, protection, flags, fd);
    }
    trace((struct traced_call){call.function,
                               {(uintptr_t)hint, size, protection, flags, fd, offset},
                               size,
                               .result = (uintptr_t)start},
          start == MAP_FAILED);
    return start;
}

HOOK void *hook_mmap(void *hint, size_t size, int protection, int flags, int fd, off_t offset) {
    return map(THIS_CALL(mmap), hint, size, protection, flags, fd, offset);
}

HOOK void *hook_mmap64(void *hint, size_t size, int protection, int flags, int fd, off_t offset) {
    return map(THIS_CALL(mmap64), hint, size, protection, flags, fd, offset);
}

HOOK int hook_munmap(void *start, size_t size) {
    struct mapping_call call = THIS_CALL(munmap);
    int result = REAL(munmap, unmap_function)(start, size);
    if (result == 0) {
        mappings_unmapped(call, (uintptr_t)start, size);
    }
    trace((struct traced_call){call.function, {(uintptr_t)start, size}, .size = size}, result != 0);
    return result;
}

// Both architectures pass the variadic `target` as they would a fixed argument.
HOOK void *hook_mremap(void *old, size_t old_size, size_t size, int flags, void *target) {
    struct mapping_call call = THIS_CALL(mremap);
    struct remapping before = mappings_remapping((uintptr_t)old, old_size);
    void *start = REAL(mremap, remap_function)(old, old_size, size, flags, target);
    if (start != MAP_FAILED) {
        mappings_remapped(call, before, (uintptr_t)old, flags & REMAP_KEEPS_OLD ? 0 : old_size,
                          (uintptr_t)start, size);
    }
    trace((struct traced_call){call.function,
                               {(uintptr_t)old, old_size, size, flags, (uintptr_t)target},
                               size,
                               .result = (uintptr_t)start},
          start == MAP_FAILED);
    return start;
}

HOOK int hook_mprotect(void *start, size_t size, int protection) {
    struct mapping_call call = THIS_CALL(mprotect);
    int result = REAL(mprotect, protect_function)(start, size, protection);
    if (result == 0) {
        mappings_protected(call, (uintptr_t)start, size, protection);
    }
    trace((struct traced_call){call.function, {(uintptr_t)start, size, protection}, .size = size},
          result != 0);
    return result;
}

// The one list of hooked functions. Everything else about them is made from it.
#pragma once

#include "base/compiler.h"
#include "base/own_functions.h"

enum function_role {
    ROLE_ALLOCATES,
    ROLE_FREES,
    ROLE_RESIZES, // Both allocates and frees.
    ROLE_MAPS,    // Left alone under `nommap`.
    ROLE_WATCHES, // Tells the agent of libraries, threads, classes, children, privileges, or the
                  // end.
};

// Whose definition of a function may be hooked.
enum function_origin {
    FROM_ANYWHERE,
    // A program's own operator new may free behind the GOT's back, which would be a false leak.
    FROM_ALLOCATOR_OR_CXX,
    // libc's version calls malloc, and is seen there.
    FROM_OTHER_ALLOCATOR,
    // A name that only one allocator has, when that is the process's.
    FROM_OWN_INTERFACE,
};

// X(id, symbol, name in stacks, role, origin). The hook is hook_<id>.
// clang-format off
#define HOOKED_FUNCTIONS(X) \
    X(malloc, "malloc", "malloc", ALLOCATES, ANYWHERE) \
    X(calloc, "calloc", "calloc", ALLOCATES, ANYWHERE) \
    X(realloc, "realloc", "realloc", RESIZES, ANYWHERE) \
    X(reallocarray, "reallocarray", "reallocarray", RESIZES, ANYWHERE) \
    X(free, "free", "free", FREES, ANYWHERE) \
    X(free_sized, "free_sized", "free_sized", FREES, ANYWHERE) \
    X(free_aligned_sized, "free_aligned_sized", "free_aligned_sized", FREES, ANYWHERE) \
    X(posix_memalign, "posix_memalign", "posix_memalign", ALLOCATES, ANYWHERE) \
    X(aligned_alloc, "aligned_alloc", "aligned_alloc", ALLOCATES, ANYWHERE) \
    X(memalign, "memalign", "memalign", ALLOCATES, ANYWHERE) \
    X(valloc, "valloc", "valloc", ALLOCATES, ANYWHERE) \
    X(pvalloc, "pvalloc", "pvalloc", ALLOCATES, ANYWHERE) \
    X(strdup, "strdup", "strdup", ALLOCATES, OTHER_ALLOCATOR) \
    X(strndup, "strndup", "strndup", ALLOCATES, OTHER_ALLOCATOR) \
    X(mallocx, "mallocx", "mallocx", ALLOCATES, ANYWHERE) \
    X(rallocx, "rallocx", "rallocx", RESIZES, ANYWHERE) \
    X(xallocx, "xallocx", "xallocx", RESIZES, ANYWHERE) \
    X(dallocx, "dallocx", "dallocx", FREES, ANYWHERE) \
    X(sdallocx, "sdallocx", "sdallocx", FREES, ANYWHERE) \
    X(new, "_Znwm", "operator new", ALLOCATES, ALLOCATOR_OR_CXX) \
    X(new_nothrow, "_ZnwmRKSt9nothrow_t", "operator new", ALLOCATES, ALLOCATOR_OR_CXX) \
    X(new_aligned, "_ZnwmSt11align_val_t", "operator new", ALLOCATES, ALLOCATOR_OR_CXX) \
    X(new_aligned_nothrow, "_ZnwmSt11align_val_tRKSt9nothrow_t", "operator new", ALLOCATES, ALLOCATOR_OR_CXX) \
    X(new_array, "_Znam", "operator new[]", ALLOCATES, ALLOCATOR_OR_CXX) \
    X(new_array_nothrow, "_ZnamRKSt9nothrow_t", "operator new[]", ALLOCATES, ALLOCATOR_OR_CXX) \
    X(new_array_aligned, "_ZnamSt11align_val_t", "operator new[]", ALLOCATES, ALLOCATOR_OR_CXX) \
    X(new_array_aligned_nothrow, "_ZnamSt11align_val_tRKSt9nothrow_t", "operator new[]", ALLOCATES, ALLOCATOR_OR_CXX) \
    X(delete, "_ZdlPv", "operator delete", FREES, ALLOCATOR_OR_CXX) \
    X(delete_sized, "_ZdlPvm", "operator delete", FREES, ALLOCATOR_OR_CXX) \
    X(delete_nothrow, "_ZdlPvRKSt9nothrow_t", "operator delete", FREES, ALLOCATOR_OR_CXX) \
    X(delete_aligned, "_ZdlPvSt11align_val_t", "operator delete", FREES, ALLOCATOR_OR_CXX) \
    X(delete_sized_aligned, "_ZdlPvmSt11align_val_t", "operator delete", FREES, ALLOCATOR_OR_CXX) \
    X(delete_aligned_nothrow, "_ZdlPvSt11align_val_tRKSt9nothrow_t", "operator delete", FREES, ALLOCATOR_OR_CXX) \
    X(delete_array, "_ZdaPv", "operator delete[]", FREES, ALLOCATOR_OR_CXX) \
    X(delete_array_sized, "_ZdaPvm", "operator delete[]", FREES, ALLOCATOR_OR_CXX) \
    X(delete_array_nothrow, "_ZdaPvRKSt9nothrow_t", "operator delete[]", FREES, ALLOCATOR_OR_CXX) \
    X(delete_array_aligned, "_ZdaPvSt11align_val_t", "operator delete[]", FREES, ALLOCATOR_OR_CXX) \
    X(delete_array_sized_aligned, "_ZdaPvmSt11align_val_t", "operator delete[]", FREES, ALLOCATOR_OR_CXX) \
    X(delete_array_aligned_nothrow, "_ZdaPvSt11align_val_tRKSt9nothrow_t", "operator delete[]", FREES, ALLOCATOR_OR_CXX) \
    OWN_FUNCTIONS(X) \
    X(mmap, "mmap", "mmap", MAPS, ANYWHERE) \
    X(mmap64, "mmap64", "mmap", MAPS, ANYWHERE) \
    X(munmap, "munmap", "munmap", MAPS, ANYWHERE) \
    X(mremap, "mremap", "mremap", MAPS, ANYWHERE) \
    X(mprotect, "mprotect", "mprotect", MAPS, ANYWHERE) \
    X(pthread_create, "pthread_create", "pthread_create", WATCHES, ANYWHERE) \
    X(define_class, "JVM_DefineClassWithSource", "JVM_DefineClassWithSource", WATCHES, ANYWHERE) \
    X(lookup_define_class, "JVM_LookupDefineClass", "JVM_LookupDefineClass", WATCHES, ANYWHERE) \
    X(posix_spawn, "posix_spawn", "posix_spawn", WATCHES, ANYWHERE) \
    X(posix_spawnp, "posix_spawnp", "posix_spawnp", WATCHES, ANYWHERE) \
    X(fork, "fork", "fork", WATCHES, ANYWHERE) \
    X(vfork, "vfork", "vfork", WATCHES, ANYWHERE) \
    X(system, "system", "system", WATCHES, ANYWHERE) \
    X(popen, "popen", "popen", WATCHES, ANYWHERE) \
    X(execve, "execve", "execve", WATCHES, ANYWHERE) \
    X(execvp, "execvp", "execvp", WATCHES, ANYWHERE) \
    X(dlsym, "dlsym", "dlsym", WATCHES, ANYWHERE) \
    X(dlclose, "dlclose", "dlclose", WATCHES, ANYWHERE) \
    X(setuid, "setuid", "setuid", WATCHES, ANYWHERE) \
    X(seteuid, "seteuid", "seteuid", WATCHES, ANYWHERE) \
    X(setreuid, "setreuid", "setreuid", WATCHES, ANYWHERE) \
    X(setresuid, "setresuid", "setresuid", WATCHES, ANYWHERE) \
    X(setgid, "setgid", "setgid", WATCHES, ANYWHERE) \
    X(setegid, "setegid", "setegid", WATCHES, ANYWHERE) \
    X(setregid, "setregid", "setregid", WATCHES, ANYWHERE) \
    X(setresgid, "setresgid", "setresgid", WATCHES, ANYWHERE) \
    X(setgroups, "setgroups", "setgroups", WATCHES, ANYWHERE) \
    X(initgroups, "initgroups", "initgroups", WATCHES, ANYWHERE) \
    X(unshare, "unshare", "unshare", WATCHES, ANYWHERE) \
    X(setns, "setns", "setns", WATCHES, ANYWHERE) \
    X(_exit, "_exit", "_exit", WATCHES, ANYWHERE) \
    X(_Exit, "_Exit", "_Exit", WATCHES, ANYWHERE)
// clang-format on

enum function {
#define AS_ENUM(id, ...) FUNCTION_##id,
    HOOKED_FUNCTIONS(AS_ENUM)
#undef AS_ENUM
    FUNCTION_COUNT
};

struct hooked_function {
    const char *symbol;
    const char *name;
    enum function_role role;
    enum function_origin origin;
};

extern INTERNAL const struct hooked_function hooked_functions[FUNCTION_COUNT];

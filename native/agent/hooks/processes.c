// The hooks on starting a process. That on vfork is in trampolines.S.
#include "children/spawns.h"
#include "hooks/forward.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef int spawn_function(pid_t *pid, const char *program, const void *actions,
                           const void *attributes, char *const *arguments,
                           char *const *environment);

static ALWAYS_INLINE int spawn(enum function function, pid_t *pid, const char *program,
                               const void *actions, const void *attributes, char *const *arguments,
                               char *const *environment) {
    pid_t unwanted;
    pid = pid != NULL ? pid : &unwanted;
    uint32_t ticket = spawns_begin(function);
    int error = ((spawn_function *)real_functions[function])(pid, program, actions, attributes,
                                                             arguments, environment);
    spawns_end(ticket, error == 0 ? *pid : -1);
    return error;
}

HOOK int hook_posix_spawn(pid_t *pid, const char *path, const void *actions, const void *attributes,
                          char *const *arguments, char *const *environment) {
    return spawn(FUNCTION_posix_spawn, pid, path, actions, attributes, arguments, environment);
}

HOOK int hook_posix_spawnp(pid_t *pid, const char *name, const void *actions,
                           const void *attributes, char *const *arguments,
                           char *const *environment) {
    return spawn(FUNCTION_posix_spawnp, pid, name, actions, attributes, arguments, environment);
}

HOOK pid_t hook_fork(void) {
    uint32_t ticket = spawns_begin(FUNCTION_fork);
    pid_t pid = REAL(fork, __typeof__(fork))();
    if (pid != 0) {
        spawns_end(ticket, pid);
    }
    return pid;
}

// These two start their shell within libc, out of the other hooks' sight.
HOOK int hook_system(const char *command) {
    uint32_t ticket = spawns_begin(FUNCTION_system);
    int status = REAL(system, __typeof__(system))(command);
    spawns_end(ticket, 0);
    return status;
}

HOOK FILE *hook_popen(const char *command, const char *mode) {
    uint32_t ticket = spawns_begin(FUNCTION_popen);
    FILE *stream = REAL(popen, __typeof__(popen))(command, mode);
    spawns_end(ticket, stream != NULL ? 0 : -1);
    return stream;
}

// Gives the real function, for hook_vfork to jump to.
HOOK uintptr_t before_vfork(void) {
    spawns_begin_vfork();
    return real_functions[FUNCTION_vfork];
}

// The JDK runs a program by one of these two after its vfork.
HOOK int hook_execve(const char *path, char *const *arguments, char *const *environment) {
    spawns_before_exec();
    return REAL(execve, __typeof__(execve))(path, arguments, environment);
}

HOOK int hook_execvp(const char *name, char *const *arguments) {
    spawns_before_exec();
    return REAL(execvp, __typeof__(execvp))(name, arguments);
}

// The ways into the agent: from the JVM, from cffi, from the loader, and on the way out.
#include "control/command.h"
#include "control/lifetime.h"
#include "control/server.h"
#include "control/socket.h"
#include "hooks/forward.h"
#include "hooks/loader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    JNI_OK = 0,
    JNI_ERR = -1
};

EXPORTED int jfr_recorder_command(const char *request, int fd, char *reply, size_t reply_size) {
    struct visit visit = visit_begin();
    bool ok = command_run(request, fd, &(struct reply){.text = reply, .size = reply_size});
    visit_end(visit);
    return ok ? 0 : 1;
}

// 0, or an errno.
static int listen_for_start(void) {
    struct failure failure;
    server_expect_start(true);
    if (socket_open() && server_start(&failure)) {
        return 0;
    }
    int error = errno;
    server_expect_start(false);
    server_settle();
    return error;
}

EXPORTED int Agent_OnAttach(void *vm, const char *options, void *reserved) {
    (void)vm;
    (void)reserved;
    options = options != NULL ? options : "";
    struct visit visit = visit_begin();
    int result = strcmp(options, "listen") == 0                     ? listen_for_start()
                 : lifetime_start_unattended(options, false, false) ? JNI_OK
                                                                    : JNI_ERR;
    visit_end(visit);
    return result;
}

EXPORTED int Agent_OnLoad(void *vm, const char *options, void *reserved) {
    return Agent_OnAttach(vm, options, reserved) == JNI_OK ? JNI_OK : JNI_ERR;
}

// The JVM is about to free its own structures, which is no news about the program.
EXPORTED void Agent_OnUnload(void *vm) {
    (void)vm;
    lifetime_exit(false);
}

// Under LD_PRELOAD. JFR_RECORDER_PID tells the program that was started from its children.
__attribute__((constructor)) static void start_from_environment(void) {
    static atomic_bool has_looked;
    if (atomic_exchange(&has_looked, true)) {
        return;
    }
    const char *options = secure_getenv("JFR_RECORDER_OPTIONS");
    const char *preloaded = secure_getenv("LD_PRELOAD");
    const char *pid = secure_getenv("JFR_RECORDER_PID");
    if (options != NULL && preloaded != NULL && strstr(preloaded, "libjfr-recorder") != NULL) {
        struct visit visit = visit_begin();
        descriptor_prefer_high_numbers();
        lifetime_start_unattended(options, pid && strtol(pid, NULL, 10) != getpid(), true);
        visit_end(visit);
    }
}

// glibc's start files make each library call this, if it exists, before its constructors.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
EXPORTED void __gmon_start__(void) {
    start_from_environment();
    loader_catch_up();
}

#ifdef __GLIBC__
static void finish_after_destructors(int status, void *unused) {
    (void)status;
    (void)unused;
    lifetime_exit(true);
}
#endif

// Other libraries' destructors may come after this one, and free their blocks. glibc runs a
// handler that is added now once they are all done.
__attribute__((destructor)) static void finish_at_exit(void) {
#ifdef __GLIBC__
    if (on_exit(finish_after_destructors, NULL) == 0) {
        return;
    }
#endif
    lifetime_exit(false);
}

HOOK void hook__exit(int status) {
    lifetime_exit(false);
    REAL(_exit, __typeof__(_exit))(status);
}

HOOK void hook__Exit(int status) {
    lifetime_exit(false);
    REAL(_Exit, __typeof__(_Exit))(status);
}

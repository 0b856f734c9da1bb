// The ways into the agent: from the JVM, from cffi, from the loader, and on the way out.
#include "control/entry.h"

#include "base/descriptor.h"
#include "control/command.h"
#include "control/copies.h"
#include "control/lifetime.h"
#include "control/messages.h"
#include "control/recording.h"
#include "detour/detour.h"
#include "hooks/forward.h"
#include "hooks/loader.h"
#include "inspection/access.h"
#include "pools/pools.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIRST_COPYS(function) ((__typeof__(function) *)(uintptr_t)first_copys(#function))

enum {
    JNI_OK = 0,
    JNI_ERR = -1
};

EXPORTED int jfr_recorder_command(const char *request, int fd, char *reply, size_t reply_size) {
    __typeof__(jfr_recorder_command) *first = FIRST_COPYS(jfr_recorder_command);
    if (first != NULL) {
        return first(request, fd, reply, reply_size);
    }
    struct caller caller = agent_enter();
    bool ok = command_run(request, fd, &(struct reply){.text = reply, .size = reply_size});
    agent_leave(caller);
    return ok ? 0 : 1;
}

static int obey(const char *options) {
    if (strcmp(options, "listen") == 0) {
        return command_listen();
    }
    if (strcmp(options, "listen,inspect") == 0) {
        access_permit();
        return command_listen();
    }
    if (strcmp(options, "listen,pools") == 0) {
        int error = command_listen();
        return error != 0 ? error : pools_stand_by();
    }
    return lifetime_start_unattended(options, false, false) ? JNI_OK : JNI_ERR;
}

EXPORTED int Agent_OnAttach(void *vm, const char *options, void *reserved) {
    __typeof__(Agent_OnAttach) *first = FIRST_COPYS(Agent_OnAttach);
    if (first != NULL) {
        return first(vm, options, reserved);
    }
    options = options != NULL ? options : "";
    struct caller caller = agent_enter();
    pools_meet_jvm(vm, false);
    int result = obey(options);
    agent_leave(caller);
    return result;
}

// A JVM may be given the agent twice, as by JAVA_TOOL_OPTIONS and `recorder run`, and must still
// start. A later -agentpath overrides an earlier one, as other JVM options do. A recording that
// began before the JVM goes on.
static bool makes_way_for(const char *options) {
    static bool began_with_jvm;
    struct failure note;
    if (!recording_is_running()) {
        return began_with_jvm = true;
    }
    fail(&note, "the agent was given twice, so the options %.900s are not used",
         began_with_jvm ? recording_options()->text : options);
    messages_say(note.message);
    if (began_with_jvm) {
        recording_cancel();
    }
    return began_with_jvm;
}

EXPORTED int Agent_OnLoad(void *vm, const char *options, void *reserved) {
    __typeof__(Agent_OnLoad) *first = FIRST_COPYS(Agent_OnLoad);
    if (first != NULL) {
        return first(vm, options, reserved);
    }
    options = options != NULL ? options : "";
    struct caller caller = agent_enter();
    pools_meet_jvm(vm, true);
    bool ok = strcmp(options, "listen") == 0
                  ? command_listen() == 0
                  : !makes_way_for(options) || lifetime_start_unattended(options, false, false);
    agent_leave(caller);
    return ok ? JNI_OK : JNI_ERR;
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
    if (options != NULL && preloaded != NULL && strstr(preloaded, "libjfr-recorder") != NULL &&
        first_copys("jfr_recorder_command") == NULL) {
        struct caller caller = agent_enter();
        descriptor_prefer_high_numbers();
        lifetime_start_unattended(options, pid && strtol(pid, NULL, 10) != getpid(), true);
        agent_leave(caller);
    }
}

// glibc's start files make each library call this, if it exists, before its constructors.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
EXPORTED void __gmon_start__(void) {
    start_from_environment();
    loader_catch_up();
    detour_meet_library((uintptr_t)__builtin_return_address(0));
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

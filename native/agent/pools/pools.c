#include "pools/pools.h"

#include "base/notice.h"
#include "base/thread.h"
#include "base/wakeup.h"
#include "pools/buffers.h"
#include "pools/rewriting.h"

#define LONGEST_STANDBY (30 * SECOND)
// After this long, the thread goes on by itself, as when a safepoint is slow to come.
#define PATIENCE (5 * SECOND)

enum stage {
    STAGE_GONE,
    STAGE_STANDBY,
    STAGE_BEGINNING,
    STAGE_RUNNING,
    STAGE_ENDING,
};

static java_table jvm;
static bool jvm_is_starting;
static const struct options *active;
static _Atomic enum stage stage;
static struct wakeup changed;

static bool advance(enum stage from, enum stage to) {
    bool has_advanced = atomic_compare_exchange_strong(&stage, &from, to);
    wakeup_send(&changed);
    return has_advanced;
}

static void wait_while(enum stage current, int64_t patience) {
    int64_t deadline = clock_monotonic() + patience;
    for (unsigned seen = wakeup_read(&changed); stage == current && clock_monotonic() < deadline;
         seen = wakeup_read(&changed)) {
        wakeup_wait(&changed, seen, deadline - clock_monotonic());
    }
}

static void tell_of_failure(const char *reason) {
    notice_raise("pools-unavailable", "Pools are not followed: %s.", reason);
}

static void begin(java_table jni) {
    rewriting_begin(jvm, jni);
}

// It is a Java thread only meanwhile, so that the program does not find it among its own.
static bool as_java_thread(void (*work)(java_table jni)) {
    java_table jni = NULL;
    struct java_attaching attaching = {JAVA_JNI_1_6, "jfr-pools", NULL};
    if (JAVA(jvm, AttachCurrentThreadAsDaemon, &jni, &attaching) != 0) {
        return false;
    }
    work(jni);
    JAVA_BARE(jvm, DetachCurrentThread);
    return true;
}

static void run(void) {
    wait_while(STAGE_STANDBY, LONGEST_STANDBY);
    if (advance(STAGE_STANDBY, STAGE_GONE)) {
        return;
    }
    if (stage == STAGE_BEGINNING && !as_java_thread(begin)) {
        tell_of_failure("the JVM took no further thread");
    }
    advance(STAGE_BEGINNING, STAGE_RUNNING);
    while (stage == STAGE_RUNNING) {
        wait_while(STAGE_RUNNING, LONGEST_STANDBY);
    }
    if (rewriting_end()) {
        as_java_thread(rewriting_undo);
    }
    advance(STAGE_ENDING, STAGE_GONE);
}

void pools_meet_jvm(void *vm, bool is_starting) {
    jvm = vm;
    jvm_is_starting = is_starting;
}

int pools_stand_by(void) {
    if (!advance(STAGE_GONE, STAGE_STANDBY)) {
        return 0;
    }
    int error = thread_spawn(THREAD_POOLS, NULL, run);
    if (error != 0) {
        advance(STAGE_STANDBY, STAGE_GONE);
    }
    return error;
}

static bool start(const struct options *options, struct failure *failure) {
    (void)failure;
    if (!options->pools) {
        return true;
    }
    if (jvm != NULL && options->is_unattended) {
        pools_stand_by();
    }
    bool is_at_start_up = options->is_unattended && jvm_is_starting;
    if (!advance(STAGE_STANDBY, is_at_start_up ? STAGE_RUNNING : STAGE_BEGINNING)) {
        tell_of_failure(stage == STAGE_GONE ? "that takes a JVM, and -agentpath or recorder attach"
                                            : "the last recording's classes are being restored");
        return true;
    }
    active = options;
    buffers_start(options);
    if (is_at_start_up && !rewriting_begin_at_start_up(jvm)) {
        tell_of_failure("the JVM does not let the agent rewrite classes");
    }
    if (!options->is_unattended) { // Otherwise the thread needs Agent_OnAttach to return.
        wait_while(STAGE_BEGINNING, PATIENCE);
    }
    return true;
}

static void begin_sampling(void) {
    if (active != NULL) {
        lanes_open(active);
    }
}

static void flush(struct buffer *out, bool last) {
    (void)out, (void)last;
    lanes_review();
}

static void stop(void) {
    if (active != NULL &&
        (advance(STAGE_BEGINNING, STAGE_ENDING) || advance(STAGE_RUNNING, STAGE_ENDING))) {
        wait_while(STAGE_ENDING, PATIENCE);
    }
    active = NULL;
}

static void after_fork(void) {
    lanes_close();
    jvm = NULL;
    active = NULL;
    stage = STAGE_GONE;
}

const struct part pools_part = {
    .start = start,
    .begin_sampling = begin_sampling,
    .end_sampling = lanes_close,
    .flush = flush,
    .stop = stop,
    .after_fork = after_fork,
};

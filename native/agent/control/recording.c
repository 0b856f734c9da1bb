#include "control/recording.h"

#include "allocations/sampler.h"
#include "base/clock.h"
#include "base/notice.h"
#include "constants/table.h"
#include "control/limits.h"
#include "control/parts.h"
#include "description/description.h"
#include "detour/detour.h"
#include "elf/modules.h"
#include "hooks/loader.h"
#include "output/destination.h"
#include "output/writer.h"
#include "reachability/reachability.h"

#include <errno.h>
#include <string.h>

static enum {
    STATE_IDLE,
    STATE_RUNNING,
    STATE_ENDED,  // By its duration or a failure. No `stop` has come for it yet.
    STATE_EXITED, // The program or its JVM is ending. The file is done, and the hooks remain.
    STATE_FORKED, // The recording is the parent's. Its memory and hooks remain.
} state;
static struct options options;
static bool sources_are_started;
static int64_t ended_at;
static struct failure early_end;

static void release_resources(void) {
    loader_stop();
    detour_stop();
    if (sources_are_started) {
        parts_stop();
    }
    sources_are_started = false;
    writer_close();
    destination_close();
    sampler_close();
    stack_stop();
    modules_release();
    table_close();
}

static bool acquire_resources(int fd, bool follows_exec, struct failure *failure) {
    functions_resolve();
    stack_start(&options);
    if (!table_open(options.memory_limit / 4) || !sampler_open(&options)) {
        return fail(failure, "the process has no address space to spare; set a lower memlimit");
    }
    if (!destination_open(&options, fd, follows_exec, failure)) {
        return false;
    }
    // Every free is hooked before the first sample is taken.
    loader_start(
        (struct patch_scope){.mappings = !options.nommap, .deletes = sampler_sees_every_call()});
    if (!detour_start(&options, failure)) {
        return false;
    }
    parts_start(&options);
    sources_are_started = true;
    return writer_open(&options, failure);
}

bool recording_may_start(struct failure *failure) {
    if (state == STATE_RUNNING) {
        return fail(failure, "a recording to %.700s is already running (id %s); stop it first",
                    destination_name(), description_recording_id());
    }
    return state != STATE_EXITED || writer_has_ended() ||
           fail(failure, "the last recording is still being written to %.700s; check its disk",
                destination_name());
}

bool recording_start(const struct options *given, int fd, bool follows_exec,
                     struct failure *failure) {
    if (state == STATE_EXITED || state == STATE_FORKED) {
        release_resources();
    }
    state = STATE_IDLE;
    options = *given;
    early_end.message[0] = '\0';
    notice_clear();
    clock_start();
    if (!limits_fit_memory(&options, failure)) {
        return false;
    }
    if (!acquire_resources(fd, follows_exec, failure)) {
        release_resources();
        return false;
    }
    state = STATE_RUNNING;
    sampler_start();
    return true;
}

static void note_end(void) {
    ended_at = clock_ticks();
    int error = writer_has_ended() ? writer_error() : ETIMEDOUT;
    if (error == ENOENT) {
        fail(&early_end,
             "%.700s was deleted during the recording, and no new file could be made in its place",
             destination_name());
    } else if (error != 0) {
        fail(&early_end,
             "the recording ended early, because %.700s could not be written: %s; what was "
             "written before is readable",
             destination_name(), destination_explain(error));
    }
}

void recording_finish(void) {
    if (state == STATE_RUNNING) {
        reachability_conclude(false);
        // The hooks go before the wait, which a stuck disk can make a long one.
        sampler_stop();
        loader_stop();
        writer_finish(true);
        note_end();
        release_resources();
        state = STATE_ENDED;
    }
}

void recording_end_early(const char *reason, int error) {
    if (state == STATE_RUNNING) {
        recording_finish();
        fail(&early_end, "the recording to %.700s ended early, because %s (%s)", destination_name(),
             reason, strerror(error));
    }
}

bool recording_stop(void) {
    if (state == STATE_IDLE || state == STATE_FORKED) {
        return false;
    }
    recording_finish();
    state = state == STATE_ENDED ? STATE_IDLE : state;
    return true;
}

void recording_cancel(void) {
    recording_stop();
    destination_remove();
}

void recording_finish_file(void) {
    if (state == STATE_RUNNING) {
        writer_finish(false);
        note_end();
        state = STATE_EXITED;
    }
}

void recording_poll(void) {
    if (state != STATE_RUNNING) {
        return;
    }
    if (writer_has_ended() || (options.duration && clock_ticks() >= (int64_t)options.duration)) {
        recording_finish();
    } else {
        parts_poll(false);
    }
}

void recording_after_fork(void) {
    notice_clear();
    loader_after_fork();
    sampler_after_fork();
    if (sources_are_started) {
        parts_after_fork();
    }
    writer_after_fork();
    state = state == STATE_RUNNING || state == STATE_EXITED ? STATE_FORKED
            : state == STATE_ENDED                          ? STATE_IDLE
                                                            : state;
    early_end.message[0] = '\0';
}

bool recording_is_running(void) {
    return state == STATE_RUNNING;
}

bool recording_owes_an_explanation(void) {
    return state == STATE_ENDED && recording_failure() != NULL;
}

const struct options *recording_options(void) {
    return &options;
}

int64_t recording_elapsed(void) {
    return state == STATE_RUNNING ? clock_ticks() : ended_at;
}

const char *recording_failure(void) {
    return early_end.message[0] != '\0' ? early_end.message : NULL;
}

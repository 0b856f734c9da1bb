#include "control/recording.h"

#include "base/clock.h"
#include "base/notice.h"
#include "control/limits.h"
#include "control/parts.h"
#include "description/description.h"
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
} state;
static struct options options;
static int64_t ended_at;
static struct failure early_end;

bool recording_may_start(struct failure *failure) {
    if (state == STATE_RUNNING) {
        return fail(failure, "a recording to %.700s is already running (id %s); stop it first",
                    destination_name(), description_recording_id());
    }
    return state != STATE_EXITED || writer_has_ended() ||
           fail(failure, "the last recording is still being written to %.700s; check its disk",
                destination_name());
}

bool recording_start(const struct options *given, struct failure *failure) {
    parts_stop(); // They outlast a recording in a forked child, and when its JVM has ended.
    state = STATE_IDLE;
    options = *given;
    early_end.message[0] = '\0';
    notice_clear();
    clock_start();
    if (!limits_fit_memory(&options, failure) || !parts_start_all(&options, failure)) {
        return false;
    }
    state = STATE_RUNNING;
    parts_begin_sampling();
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
        reachability_conclude(NULL);
        // The hooks go before the wait, which a stuck disk can make a long one.
        parts_end_sampling();
        loader_stop();
        writer_finish(true);
        note_end();
        parts_stop();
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
    if (state == STATE_IDLE) {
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

bool recording_may_rest(int64_t nanos) {
    bool ends_soon = options.duration && clock_ticks() + nanos >= (int64_t)options.duration;
    return state == STATE_RUNNING && !ends_soon && !parts_are_restless();
}

void recording_after_fork(void) {
    notice_clear();
    parts_after_fork();
    state = STATE_IDLE;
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

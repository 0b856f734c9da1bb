#include "control/recording.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/notice.h"
#include "constants/table.h"
#include "detour/detour.h"
#include "elf/modules.h"
#include "hooks/loader.h"
#include "output/description.h"
#include "output/destination.h"
#include "output/sources.h"
#include "output/writer.h"
#include "reachability/reachability.h"
#include "sampling/sampler.h"

#include <errno.h>
#include <string.h>

static struct options options;
static bool is_running;
// Outlasts a recording in a forked child, and in a program that lives on after its JVM.
static bool holds_resources;
static bool writer_was_left_behind;
static bool sources_are_started;
static int64_t ended_at;
static struct failure early_end;

static void release_resources(void) {
    loader_stop();
    detour_stop();
    if (sources_are_started) {
        sources_stop();
    }
    sources_are_started = false;
    writer_close();
    destination_close();
    sampler_close();
    stack_stop();
    modules_release();
    table_close();
    holds_resources = false;
}

static bool acquire_resources(int fd, bool follows_exec, struct failure *failure) {
    holds_resources = true;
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
    sources_start(&options);
    sources_are_started = true;
    return writer_start(&options, failure);
}

bool recording_start(const struct options *given, int fd, bool follows_exec,
                     struct failure *failure) {
    if (is_running) {
        return fail(failure, "a recording to %.700s is already running (id %s); stop it first",
                    destination_name(), description_recording_id());
    }
    if (writer_was_left_behind && !writer_has_ended()) {
        return fail(failure, "the last recording is still being written to %.700s; check its disk",
                    destination_name());
    }
    writer_was_left_behind = false;
    if (holds_resources) {
        release_resources();
    }
    options = *given;
    early_end.message[0] = '\0';
    notice_clear();
    clock_start();
    is_running = acquire_resources(fd, follows_exec, failure);
    if (is_running) {
        sampler_start();
    } else {
        release_resources();
    }
    return is_running;
}

static void note_end(void) {
    is_running = false;
    ended_at = clock_ticks();
    if (writer_has_ended() && writer_error() != 0) {
        int error = writer_error();
        fail(&early_end,
             "the recording ended early, because %.700s could not be written: %s; what was "
             "written before is readable",
             destination_name(), error == EBADF ? "the program closed it" : strerror(error));
    }
}

void recording_finish(void) {
    if (is_running) {
        reachability_conclude(false);
        // The hooks go before the wait, which a stuck disk can make a long one.
        sampler_stop();
        loader_stop();
        writer_finish(true);
        note_end();
        release_resources();
    }
}

void recording_finish_file(void) {
    if (is_running) {
        writer_was_left_behind = !writer_finish(false);
        note_end();
    }
}

void recording_poll(void) {
    if (!is_running) {
        return;
    }
    if (writer_has_ended() || (options.duration && clock_ticks() >= (int64_t)options.duration)) {
        recording_finish();
    } else {
        sources_poll(false);
    }
}

void recording_after_fork(void) {
    memory_after_fork();
    notice_clear();
    loader_after_fork();
    sampler_after_fork();
    stack_after_fork();
    modules_after_fork();
    if (sources_are_started) {
        sources_after_fork();
    }
    destination_close();
    is_running = false;
    early_end.message[0] = '\0';
}

bool recording_is_running(void) {
    return is_running;
}

const struct options *recording_options(void) {
    return &options;
}

int64_t recording_elapsed(void) {
    return is_running ? clock_ticks() : ended_at;
}

const char *recording_failure(void) {
    return early_end.message[0] != '\0' ? early_end.message : NULL;
}

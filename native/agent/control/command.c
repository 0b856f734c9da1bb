#include "control/command.h"

#include "base/notice.h"
#include "control/recording.h"
#include "control/server.h"
#include "control/socket.h"
#include "output/destination.h"
#include "output/writer.h"

#include <errno.h>
#include <string.h>

struct lock control_lock;

// A recording has begun, and no `stop` has come for it, though it may have ended by itself.
static bool awaits_stop;

bool command_start(const struct options *options, int fd, bool follows_exec,
                   struct failure *failure) {
    bool was_listening = server_has_thread();
    if (!server_start(failure) || !recording_start(options, fd, follows_exec, failure)) {
        return false;
    }
    awaits_stop = true;
    server_expect_start(false);
    if (!socket_open()) {
        notice_raise("no-control",
                     "No control socket could be made in /tmp (%s), so recorder status, dump and "
                     "stop do not reach this recording.",
                     strerror(errno));
    }
    // The first snapshot opens many files, and a daemon closes every descriptor as soon as it runs.
    // So the program's own thread takes it, before it goes on.
    if (!was_listening) {
        recording_poll();
    }
    return true;
}

bool command_owes_an_explanation(void) {
    return awaits_stop && recording_failure() != NULL;
}

void command_after_fork(void) {
    lock_reset(&control_lock);
    awaits_stop = false;
}

static bool dump(struct failure *failure) {
    return !recording_is_running() || writer_flush() || writer_has_ended() ||
           fail(failure, "%.700s is not being written; check its disk", destination_name());
}

static bool stop(struct failure *failure) {
    if (!awaits_stop) {
        return fail(failure, "no recording is running; start one with recorder attach");
    }
    recording_finish();
    awaits_stop = false;
    return true;
}

// What follows the verb, or NULL for another verb.
static const char *argument_of(const char *request, const char *verb) {
    size_t length = strlen(verb);
    if (strncmp(request, verb, length) != 0 || (request[length] != ' ' && request[length])) {
        return NULL;
    }
    return request + length + (request[length] == ' ');
}

static bool act(const char *request, int fd, struct options *options, struct failure *failure) {
    const char *text = argument_of(request, "check");
    if (text != NULL) {
        return options_parse(options, text, failure);
    }
    text = argument_of(request, "start");
    if (text != NULL) {
        return options_parse(options, text, failure) && command_start(options, fd, false, failure);
    }
    if (strcmp(request, "dump") == 0) {
        return dump(failure);
    }
    if (strcmp(request, "stop") == 0) {
        return stop(failure);
    }
    if (strcmp(request, "next") == 0 && recording_is_running()) {
        return destination_supply(fd, failure);
    }
    // `wait` comes here only when there is nothing to wait for.
    return strcmp(request, "status") == 0 || strcmp(request, "next") == 0 ||
           (strcmp(request, "wait") == 0 && !recording_is_running()) ||
           fail(failure, "unknown request '%.40s'; the agent may be older than this recorder",
                request);
}

bool command_run(const char *request, int fd, struct reply *reply) {
    static struct options options;
    struct failure failure;
    bool ok = act(request, fd, &options, &failure);
    if (!ok) {
        reply_error(reply, failure.message);
    } else if (argument_of(request, "check") != NULL) {
        reply_checked(reply, &options);
    } else {
        reply_status(reply);
    }
    server_settle();
    return ok;
}

#include "control/command.h"

#include "base/notice.h"
#include "base/thread.h"
#include "control/limits.h"
#include "control/messages.h"
#include "control/recording.h"
#include "control/server.h"
#include "control/socket.h"
#include "inspection/access.h"
#include "inspection/results.h"
#include "inspection/survey.h"
#include "output/destination.h"
#include "output/writer.h"

#include <errno.h>
#include <string.h>

struct bare_lock control_lock;

static bool refuse_threads(struct failure *failure, int error) {
    return fail(failure, "the agent's threads cannot start: %s%s", strerror(error),
                error == EAGAIN ? "; raise the limit on threads (ulimit -u, pids.max)" : "");
}

// A thread of the program can work with the agent's descriptors only while ours are away.
static bool reach_descriptors(struct failure *failure) {
    return thread_is_agents() || server_pause() ||
           fail(failure, "the agent's threads do not answer; check the disk of %.700s",
                destination_name());
}

static int start_threads(void) {
    if (thread_is_agents()) {
        return writer_spawn();
    }
    // Where the agent gets no descriptors of its own, a daemon would close the many that the first
    // snapshot opens. So the program's own thread takes it, before it goes on.
    recording_poll();
    return server_start();
}

bool command_start(const struct options *options, struct failure *failure) {
    if (!recording_may_start(failure) || !reach_descriptors(failure)) {
        return false;
    }
    if (!thread_is_agents() && !limits_allow_threads()) {
        return refuse_threads(failure, EAGAIN);
    }
    if (!recording_start(options, failure)) {
        return false;
    }
    server_expect_start(false);
    if (!socket_open()) {
        notice_raise("no-control",
                     "No control socket could be made in /tmp (%s), so recorder status, dump and "
                     "stop do not reach this recording.",
                     strerror(errno));
    }
    if (options->is_unattended) {
        messages_follow_recording();
    }
    int error = start_threads();
    if (error != 0) {
        recording_cancel();
    }
    return error == 0 || refuse_threads(failure, error);
}

int command_listen(void) {
    if (!server_pause()) {
        return EBUSY;
    }
    if (!recording_is_running() && !limits_allow_threads()) {
        return EAGAIN;
    }
    int error = socket_open() ? server_start() : errno;
    server_expect_start(error == 0);
    return error;
}

static bool dump(struct failure *failure) {
    return !recording_is_running() || writer_flush() || writer_has_ended() ||
           fail(failure, "%.700s is not being written; check its disk", destination_name());
}

static bool stop(struct failure *failure) {
    return recording_stop() ||
           fail(failure, "no recording is running; start one with recorder attach");
}

// What follows the verb, or NULL for another verb.
static const char *argument_of(const char *request, const char *verb) {
    size_t length = strlen(verb);
    if (strncmp(request, verb, length) != 0 || (request[length] != ' ' && request[length])) {
        return NULL;
    }
    return request + length + (request[length] == ' ');
}

static bool may_inspect(int fd, struct failure *failure) {
    return (recording_is_running() && thread_is_agents() && fd >= 0) ||
           fail(failure, "the recording has ended during the inspection; inspect again");
}

static bool act(const char *request, int fd, struct options *options, struct failure *failure) {
    const char *text = argument_of(request, "check");
    if (text != NULL) {
        return options_parse(options, text, failure);
    }
    text = argument_of(request, "start");
    if (text != NULL) {
        bool is_parsed = options_parse(options, text, failure);
        options->output_fd = fd;
        return is_parsed && command_start(options, failure);
    }
    if (strcmp(request, "dump") == 0) {
        return dump(failure);
    }
    if (strcmp(request, "stop") == 0) {
        return stop(failure);
    }
    if (strcmp(request, "survey") == 0) {
        return may_inspect(fd, failure) && survey_write(fd, failure);
    }
    if (strcmp(request, "open-memory") == 0) {
        return may_inspect(fd, failure) && access_send(fd, failure);
    }
    if (strcmp(request, "store") == 0) {
        return may_inspect(fd, failure) && results_take(fd, failure) && dump(failure);
    }
    if (strcmp(request, "next") == 0 && recording_is_running()) {
        return reach_descriptors(failure) && destination_supply(fd, failure);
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

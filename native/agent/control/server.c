#include "control/server.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/notice.h"
#include "base/thread.h"
#include "control/command.h"
#include "control/recording.h"
#include "control/socket.h"
#include "hooks/loader.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    TICK_MILLIS = 100,
    TICKS_PER_INSPECTION = 10,
    MOST_WAITERS = 8
};
#define START_EXPECTED_FOR (10 * SECOND)

static struct {
    bool has_thread;
    int64_t expects_start_until;
    bool reports_to_stderr;
    size_t notices_reported;
    size_t next_waiter;
    struct descriptor waiters[MOST_WAITERS];
} server;

void server_tell_user(const char *message) {
    char line[sizeof(struct failure) + 32];
    int length = snprintf(line, sizeof line, "jfr-recorder: %s\n", message);
    // Past stdio, whose lock the program may hold. There is nowhere to report a failure.
    ssize_t unused = write(STDERR_FILENO, line, (size_t)length);
    (void)unused;
}

static void report_news(void) {
    for (; server.reports_to_stderr && server.notices_reported < notice_count();
         server.notices_reported++) {
        server_tell_user(notice_at(server.notices_reported)->message);
    }
    if (server.reports_to_stderr && !recording_is_running()) {
        server.reports_to_stderr = false;
        if (recording_failure() != NULL) {
            server_tell_user(recording_failure());
        }
    }
}

static bool is_wanted(void) {
    return recording_is_running() || command_owes_an_explanation() ||
           clock_monotonic() < server.expects_start_until;
}

static void answer_waiters(void) {
    static char text[REPLY_SIZE];
    for (size_t i = 0; i < MOST_WAITERS; i++) {
        if (server.waiters[i].is_open) {
            reply_status(&(struct reply){.text = text, .size = sizeof text});
            socket_answer_and_close(&server.waiters[i], text);
        }
    }
}

void server_settle(void) {
    report_news();
    if (!is_wanted()) {
        socket_close();
    }
    if (!recording_is_running()) {
        answer_waiters();
    }
}

void server_shut_down(void) {
    report_news();
    socket_close();
    answer_waiters();
}

// Clients that were killed leave their places taken, so the oldest gives way.
static void add_waiter(struct descriptor client) {
    struct descriptor *place = &server.waiters[server.next_waiter++ % MOST_WAITERS];
    descriptor_close(place);
    *place = client;
}

static void serve(struct descriptor client) {
    char request[OPTIONS_TEXT_SIZE + 64];
    char text[REPLY_SIZE];
    struct reply reply = {.text = text, .size = sizeof text};
    int fd;
    bool arrived = socket_receive(&client, request, sizeof request, &fd);
    lock_acquire(&control_lock);
    if (!arrived) {
        reply_error(&reply, "the request or its file did not arrive; the process may be out of "
                            "file descriptors");
    } else if (strcmp(request, "wait") == 0 && recording_is_running()) {
        add_waiter(client);
        client.is_open = false;
    } else {
        command_run(request, fd, &reply);
    }
    lock_release(&control_lock);
    if (fd >= 0) {
        file_close(fd);
    }
    if (client.is_open) {
        socket_answer_and_close(&client, text);
    }
}

// False when our threads alone keep the process from ending.
static bool inspect(void) {
    if (thread_program_has_ended()) {
        recording_finish();
        server_shut_down();
        return false;
    }
    // A cleaner of /tmp may remove the socket from a recording that runs for weeks.
    if (recording_is_running()) {
        socket_open();
    }
    return true;
}

static void run(void *unused) {
    (void)unused;
    int64_t next_tick = 0;
    for (unsigned ticks = 0;;) {
        bool is_tick = clock_monotonic() >= next_tick;
        if (is_tick) {
            next_tick = clock_monotonic() + TICK_MILLIS * MILLISECOND;
            loader_poll();
        }
        lock_acquire(&control_lock);
        bool goes_on = !is_tick || ++ticks % TICKS_PER_INSPECTION != 0 || inspect();
        if (is_tick) {
            recording_poll();
        }
        server_settle();
        server.has_thread = goes_on = goes_on && is_wanted();
        struct descriptor client = socket_accept();
        struct pollfd listener = {.fd = socket_number(), .events = POLLIN};
        bool lacks_descriptors = !client.is_open && (errno == EMFILE || errno == ENFILE);
        lock_release(&control_lock);
        if (client.is_open) {
            serve(client);
        } else if (goes_on) {
            int64_t left = (next_tick - clock_monotonic()) / MILLISECOND + 1;
            poll(&listener, lacks_descriptors ? 0 : 1, left > 0 ? (int)left : 0);
        }
        if (!goes_on) {
            return;
        }
    }
}

bool server_has_thread(void) {
    return server.has_thread;
}

bool server_start(struct failure *failure) {
    server.has_thread = server.has_thread || thread_spawn("jfr-control", run, NULL);
    return server.has_thread ||
           fail(failure, "cannot start a thread: %s; raise the limit on threads", strerror(errno));
}

void server_expect_start(bool is_expected) {
    bool lasts = is_expected && !recording_is_running();
    server.expects_start_until = lasts ? clock_monotonic() + START_EXPECTED_FOR : 0;
}

void server_report_to_stderr(bool reports) {
    server.reports_to_stderr = reports;
    server.notices_reported = 0;
}

void server_after_fork(void) {
    socket_abandon();
    for (size_t i = 0; i < MOST_WAITERS; i++) {
        descriptor_close(&server.waiters[i]);
    }
    memset(&server, 0, sizeof server);
}

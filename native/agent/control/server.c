#include "control/server.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/mailbox.h"
#include "base/thread.h"
#include "base/wakeup.h"
#include "control/command.h"
#include "control/messages.h"
#include "control/recording.h"
#include "control/socket.h"
#include "hooks/loader.h"
#include "output/writer.h"

#include <errno.h>
#include <poll.h>
#include <string.h>

#define TICK (100 * MILLISECOND)
#define RESTING_TICK SECOND
#define INSPECTION_PERIOD NEARLY_A_SECOND
#define START_EXPECTED_FOR (10 * SECOND)
// The thread may be waiting for a lock that the caller holds, such as the loader's.
#define ANSWER_PATIENCE (2 * SECOND)

enum order {
    ORDER_NONE,
    ORDER_SETTLE,
    ORDER_PAUSE,
    ORDER_SHUT_DOWN
};

static struct {
    bool has_thread;
    enum order order;
    struct wakeup ordered, answered;
    int64_t expects_start_until;
    int64_t next_tick, next_inspection;
    size_t next_waiter;
} server;

static bool is_wanted(void) {
    return recording_is_running() || recording_owes_an_explanation() ||
           clock_monotonic() < server.expects_start_until;
}

static void answer_waiters(void) {
    static char text[REPLY_SIZE];
    for (enum descriptor each = DESCRIPTOR_FIRST_WAITER; each < DESCRIPTOR_COUNT; each++) {
        if (descriptor_was_opened(each)) {
            reply_status(&(struct reply){.text = text, .size = sizeof text});
            socket_answer_and_close(each, text);
        }
    }
}

static void settle(bool closes_socket) {
    messages_report_news();
    if (closes_socket) {
        socket_close();
    }
    if (!recording_is_running()) {
        answer_waiters();
    }
}

void server_settle(void) {
    if (!server.has_thread || thread_is_agents()) {
        settle(!is_wanted());
    }
}

static void serve_client(void) {
    char request[OPTIONS_TEXT_SIZE + 64];
    char text[REPLY_SIZE];
    struct reply reply = {.text = text, .size = sizeof text};
    int fd;
    bool arrived = socket_receive(request, sizeof request, &fd);
    bare_lock_acquire(&control_lock, LOCK_CONTROL);
    if (!arrived) {
        reply_error(&reply, "the request or its file did not arrive; the process may be out of "
                            "file descriptors");
    } else if (strcmp(request, "wait") == 0 && recording_is_running()) {
        // Clients that were killed leave their places taken, so the oldest gives way.
        descriptor_move(DESCRIPTOR_FIRST_WAITER + server.next_waiter++ % MOST_WAITERS,
                        DESCRIPTOR_CLIENT);
    } else {
        command_run(request, fd, &reply);
    }
    bare_lock_release(&control_lock, LOCK_CONTROL);
    if (fd >= 0) {
        file_close(fd);
    }
    socket_answer_and_close(DESCRIPTOR_CLIENT, text);
}

static void tick(int64_t now) {
    if (now >= server.next_inspection) {
        server.next_inspection = now + INSPECTION_PERIOD;
        if (thread_program_has_ended()) {
            recording_finish();
            server.order = ORDER_SHUT_DOWN; // Our threads alone keep the process from ending.
        } else if (recording_is_running()) {
            socket_open(); // A cleaner of /tmp may remove it from a recording that runs for weeks.
        }
    }
    recording_poll();
    server.next_tick = now + (recording_may_rest(RESTING_TICK) ? RESTING_TICK : TICK);
}

// False when the thread is to end.
static bool obey(enum order order) {
    bool goes_on = is_wanted() && order != ORDER_SHUT_DOWN;
    settle(!goes_on);
    if (goes_on && order == ORDER_PAUSE && writer_pause()) {
        // Its file can be removed now, but perhaps not once the program has changed its user.
        socket_close();
        mailbox_send();
        return false;
    }
    return goes_on;
}

// False if no client has called. An accept that finds none costs more than the rest of a tick.
static bool await_work(int listener, unsigned orders_seen) {
    int64_t left = server.next_tick - clock_monotonic();
    if (listener >= 0) {
        return poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1,
                    left > 0 ? (int)(left / MILLISECOND) + 1 : 0) != 0;
    }
    wakeup_wait(&server.ordered, orders_seen, left);
    return true;
}

static void run(void) {
    bool may_have_client = true;
    for (bool goes_on = true; goes_on;) {
        int64_t now = clock_monotonic();
        bool is_tick = now >= server.next_tick;
        if (is_tick) {
            loader_poll();
        }
        bare_lock_acquire(&control_lock, LOCK_CONTROL);
        if (is_tick) {
            tick(now);
        }
        server.has_thread = goes_on = obey(server.order);
        if (!goes_on) {
            descriptors_leave_table(writer_is_at_work());
        }
        if (server.order != ORDER_NONE || !goes_on) {
            server.order = ORDER_NONE;
            wakeup_send(&server.answered);
        }
        bool has_client = goes_on && may_have_client && socket_accept();
        bool lacks_descriptors =
            may_have_client && !has_client && (errno == EMFILE || errno == ENFILE);
        int listener = lacks_descriptors ? -1 : descriptor_number(DESCRIPTOR_LISTENER);
        unsigned orders_seen = wakeup_read(&server.ordered);
        bare_lock_release(&control_lock, LOCK_CONTROL);
        if (has_client) {
            serve_client();
            if (server.next_tick > now + TICK) { // It may have begun another recording.
                server.next_tick = now + TICK;
            }
        } else if (goes_on) {
            may_have_client = await_work(listener, orders_seen);
        }
    }
}

static int prepare(void) {
    descriptors_isolate();
    int error = recording_is_running() ? writer_spawn() : 0;
    if (error != 0) {
        descriptors_stay_behind();
    }
    return error;
}

int server_start(void) {
    if (server.has_thread) {
        return 0;
    }
    int error = thread_spawn(THREAD_CONTROL, prepare, run);
    server.has_thread = error == 0;
    descriptors_drop_originals();
    return error;
}

// Returns without the control lock.
static void give_order(enum order order) {
    unsigned seen = wakeup_read(&server.answered);
    server.order = order;
    wakeup_send(&server.ordered);
    socket_knock();
    bare_lock_release(&control_lock, LOCK_CONTROL);
    int64_t deadline = clock_monotonic() + ANSWER_PATIENCE;
    while (!wakeup_wait(&server.answered, seen, deadline - clock_monotonic()) &&
           clock_monotonic() < deadline) {
    }
}

static void give_order_and_return(enum order order) {
    give_order(order);
    bare_lock_acquire(&control_lock, LOCK_CONTROL);
    server.order = ORDER_NONE;
    if (!server.has_thread) {
        thread_await_end(THREAD_CONTROL, SECOND);
    }
}

bool server_pause(void) {
    if (server.has_thread) {
        mailbox_open();
        give_order_and_return(ORDER_PAUSE);
        mailbox_collect();
    }
    return !server.has_thread;
}

void server_follow_recording(void) {
    if (server.has_thread) {
        if (!is_wanted()) {
            give_order_and_return(ORDER_SETTLE);
        }
        return;
    }
    int error = 0;
    if (is_wanted()) {
        socket_open();
        error = server_start();
    }
    if (error != 0) {
        recording_end_early("the process can no longer have the agent's threads", error);
    }
    if (!server.has_thread) {
        settle(true);
    }
}

void server_shut_down(void) {
    if (server.has_thread) {
        give_order(ORDER_SHUT_DOWN);
    } else {
        bare_lock_release(&control_lock, LOCK_CONTROL);
    }
}

void server_expect_start(bool is_expected) {
    bool lasts = is_expected && !recording_is_running();
    server.expects_start_until = lasts ? clock_monotonic() + START_EXPECTED_FOR : 0;
}

void server_after_fork(void) {
    memset(&server, 0, sizeof server);
}

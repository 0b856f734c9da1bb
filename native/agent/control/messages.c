#include "control/messages.h"

#include "base/descriptor.h"
#include "base/notice.h"
#include "base/thread.h"
#include "control/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static struct stat original;
static size_t notices_reported;

static bool is_still_standard_error(void) {
    static bool has_looked;
    struct stat now = {0};
    // The agent's threads have other descriptors than the program.
    int result = thread_is_agents() ? stat("/proc/self/fd/2", &now) : fstat(STDERR_FILENO, &now);
    if (!has_looked) {
        has_looked = true;
        original = now;
    }
    return result == 0 && now.st_dev == original.st_dev && now.st_ino == original.st_ino;
}

// A pipe without a reader, and a file at its size limit, answer a write with a signal.
static void write_without_signal(int fd, const char *line, size_t length) {
    sigset_t provoked;
    sigset_t before;
    sigemptyset(&provoked);
    sigaddset(&provoked, SIGPIPE);
    sigaddset(&provoked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &provoked, &before);
    if (write(fd, line, length) < 0 && (errno == EPIPE || errno == EFBIG)) {
        sigdelset(&provoked, errno == EPIPE ? SIGXFSZ : SIGPIPE);
        sigtimedwait(&provoked, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

// Past stdio, whose lock the program may hold. False when nobody reads, and a write would wait.
static bool say_to(int fd, const char *message) {
    char line[sizeof(struct failure) + 32];
    int length = snprintf(line, sizeof line, "jfr-recorder: %s\n", message);
    if (poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, 0) <= 0) {
        return false;
    }
    write_without_signal(fd, line, (size_t)length);
    return true;
}

void messages_say(const char *message) {
    if (is_still_standard_error()) {
        say_to(STDERR_FILENO, message);
    }
}

void messages_follow_recording(void) {
    notices_reported = 0;
    if (is_still_standard_error()) {
        descriptor_adopt(DESCRIPTOR_STANDARD_ERROR,
                         fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    }
}

void messages_report_news(void) {
    if (!descriptor_was_opened(DESCRIPTOR_STANDARD_ERROR)) {
        return;
    }
    // Once the program lets go of a pipe, so must we, or its reader would wait for the end.
    bool is_wanted = is_still_standard_error();
    int fd = is_wanted ? descriptor_number(DESCRIPTOR_STANDARD_ERROR) : -1;
    while (fd >= 0 && notices_reported < notice_count() &&
           say_to(fd, notice_at(notices_reported)->message)) {
        notices_reported++;
    }
    if (fd >= 0 && !recording_is_running() && recording_failure() != NULL) {
        say_to(fd, recording_failure());
    }
    if (!is_wanted || !recording_is_running()) {
        descriptor_close(DESCRIPTOR_STANDARD_ERROR);
    }
}

// Waits for a line in the way that its argument names, and reports any interruption of the wait.
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

enum {
    LONG_MS = 600000
};

static int read_line(void) {
    char line[64];
    return (int)read(0, line, sizeof line);
}

static int announce_and_read(void) {
    puts("ready");
    return read_line();
}

static int with_loader_lock(struct dl_phdr_info *info, size_t size, void *data) {
    (void)info, (void)size, (void)data;
    return announce_and_read();
}

static void in_handler(int number) {
    (void)number;
    announce_and_read();
}

static int wait_in(const char *call) {
    struct pollfd input = {.fd = 0, .events = POLLIN};
    sigset_t user;
    sigemptyset(&user);
    sigaddset(&user, SIGUSR1);
    if (!strcmp(call, "loader")) {
        return dl_iterate_phdr(with_loader_lock, NULL);
    }
    if (!strcmp(call, "handler")) {
        signal(SIGUSR2, in_handler);
        return raise(SIGUSR2) + 1;
    }
    if (!strcmp(call, "sigtimedwait")) {
        sigprocmask(SIG_BLOCK, &user, NULL);
    }
    puts("ready");
    if (!strcmp(call, "poll")) {
        return poll(&input, 1, LONG_MS);
    }
    if (!strcmp(call, "ppoll")) {
        int result = ppoll(&input, 1, NULL, &user);
        sigprocmask(SIG_BLOCK, NULL, &user);
        return sigismember(&user, SIGUSR1) ? -1 : result;
    }
    if (!strcmp(call, "epoll")) {
        int poller = epoll_create1(0);
        struct epoll_event event = {.events = EPOLLIN};
        epoll_ctl(poller, EPOLL_CTL_ADD, 0, &event);
        return epoll_wait(poller, &event, 1, LONG_MS);
    }
    if (!strcmp(call, "sigtimedwait")) {
        return sigtimedwait(&user, NULL, &(struct timespec){.tv_sec = LONG_MS / 1000});
    }
    return nanosleep(&(struct timespec){.tv_sec = LONG_MS / 1000}, NULL) - 1;
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc != 2 || wait_in(argv[1]) <= 0) {
        perror("disturbed");
        return 1;
    }
    puts("woke");
    while (read_line() > 0) {
    }
    return 0;
}

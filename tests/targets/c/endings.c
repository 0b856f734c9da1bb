// Ways for a program to end, or to trample on its descriptors, while it is recorded.
#include "scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

void *volatile kept;

static void exit_at_once(int signal) {
    (void)signal;
    _exit(0);
}

static void reuse_every_descriptor(const char *path) {
    for (int fd = 3; fd < 1024; fd++) {
        close(fd);
    }
    int own = open(path, O_RDWR | O_CREAT, 0600);
    for (int fd = own + 1; fd < 32; fd++) {
        // Linux refuses a number that another thread is just opening.
        while (dup2(own, fd) < 0) {
            CHECK(errno == EBUSY);
        }
    }
    command("dump");
    command("stop");
    struct stat status;
    for (int fd = own; fd < 32; fd++) {
        CHECK(fstat(fd, &status) == 0 && status.st_size == 0);
    }
}

int main(int argc, char **argv) {
    CHECK(argc > 1);
    start_recording();
    kept = malloc(3001);
    if (strcmp(argv[1], "pthread_exit") == 0) {
        pthread_exit(NULL);
    } else if (strcmp(argv[1], "closes") == 0) {
        reuse_every_descriptor(argv[2]);
    } else if (strcmp(argv[1], "_exit") == 0) {
        signal(SIGUSR1, exit_at_once);
        raise(SIGUSR1);
    }
}

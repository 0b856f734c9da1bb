// Has its cgroup charged 16 MiB a second outside its own RSS, in the way that the argument names,
// up to 64 MiB. For "page-cache", a second argument names the file.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    STEP = 1 << 20,
    STEPS = 64,
    STEP_NANOS = 1000000000 / 16,
    STEPS_A_CHILD = 4,
    CHILD_BYTES = STEPS_A_CHILD * STEP
};

static char zeros[STEP];

// It ends when this process does, which closes the pipe.
static void start_child(const int ends[2]) {
    if (fork() == 0) {
        close(ends[1]);
        mmap(NULL, CHILD_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE,
             -1, 0);
        _exit((int)read(ends[0], zeros, 1));
    }
}

static void fill(int file) {
    if (write(file, zeros, STEP) != STEP) {
        abort();
    }
}

static void fill_pipe(void) {
    int ends[2];
    if (pipe(ends) != 0 || fcntl(ends[1], F_SETPIPE_SZ, STEP) < 0) {
        abort();
    }
    fill(ends[1]);
}

int main(int count, char **arguments) {
    int ends[2];
    if (pipe(ends) != 0) {
        abort();
    }
    int file = count > 2 ? open(arguments[2], O_RDWR | O_CREAT, 0600) : memfd_create("charges", 0);
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    for (int i = 0; i < STEPS; i++) {
        if (strcmp(arguments[1], "kernel") == 0) {
            fill_pipe();
        } else if (strcmp(arguments[1], "children") != 0) {
            fill(file);
        } else if (i % STEPS_A_CHILD == 0) {
            start_child(ends);
        }
        due.tv_nsec += STEP_NANOS;
        due.tv_sec += due.tv_nsec / 1000000000;
        due.tv_nsec %= 1000000000;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    }
    // The machine may have reclaimed some of the cache meanwhile.
    for (off_t at = 0; count > 2 && pread(file, zeros, STEP, at) > 0; at += STEP) {
    }
    return 0;
}

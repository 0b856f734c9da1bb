// Waits in read() to be attached to. "leak N" keeps N blocks; any other line is answered "pong".
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    BLOCK = 70001
};

__attribute__((noinline)) void leak(int count) {
    while (count-- > 0) {
        *(volatile char *)malloc(BLOCK) = 1;
    }
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready");
    for (;;) {
        char line[64] = {0};
        int count = 0;
        errno = EDOM;
        ssize_t length = read(0, line, sizeof line - 1);
        if (errno != EDOM) {
            perror("disturbed");
        }
        if (length <= 0) {
            return argc > 1 ? atoi(argv[1]) : 0;
        }
        if (sscanf(line, "leak %d", &count) == 1) {
            leak(count);
        }
        puts(count ? "leaked" : "pong");
    }
}

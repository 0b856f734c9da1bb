// Leaks blocks of 256 KiB from two functions. One fills them, and the other touches a quarter.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SIZE = 256 << 10
};

void *volatile kept;

__attribute__((noinline)) static void fill(void) {
    kept = memset(malloc(SIZE), 1, SIZE);
}

__attribute__((noinline)) static void begin(void) {
    kept = memset(malloc(SIZE), 1, SIZE / 4);
}

int main(void) {
    for (int i = 0; i < 100; i++) {
        fill();
        begin();
        usleep(10000);
    }
}

// Exits with three blocks that nothing points to, and one that a global does.
#include <stdlib.h>

static void *volatile global;

__attribute__((noinline)) static void lose(void) {
    global = malloc(1001);
}

__attribute__((noinline)) static void keep(void) {
    global = malloc(50005);
}

int main(void) {
    for (volatile int i = 0; i < 3; i++) {
        lose();
    }
    keep();
    return 0;
}

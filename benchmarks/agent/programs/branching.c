// branching STACKS DEPTH: leaks one block from each of that many stacks, which are that deep.
#include <stdlib.h>

void *volatile kept;

static void descend(unsigned route, int depth);

#define TURN(name, size)                                                                           \
    __attribute__((noinline)) static void name(unsigned route, int depth) {                        \
        if (depth > 1) {                                                                           \
            descend(route / 4, depth - 1);                                                         \
        } else {                                                                                   \
            kept = malloc(size);                                                                   \
        }                                                                                          \
        __asm__ volatile(""); /* No tail call. */                                                  \
    }

TURN(north, 16)
TURN(east, 17)
TURN(south, 18)
TURN(west, 19)

__attribute__((always_inline)) static inline void descend(unsigned route, int depth) {
    static void (*const volatile turns[])(unsigned, int) = {north, east, south, west};
    turns[route % 4](route, depth);
}

int main(int count, char **arguments) {
    for (unsigned route = 0; count == 3 && route < (unsigned)atoi(arguments[1]); route++) {
        descend(route, atoi(arguments[2]));
    }
    return count != 3;
}

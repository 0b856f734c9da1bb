// A library that holds blocks in a global and in thread-local storage, and frees one at its end.
#include <stdlib.h>

static void *volatile global;
static void *volatile until_the_end;
static _Thread_local void *volatile thread_local_pointer;

void keep_blocks(void) {
    global = malloc(301);
    thread_local_pointer = malloc(311);
    until_the_end = malloc(321);
}

__attribute__((destructor)) static void at_the_end(void) {
    free(until_the_end);
}

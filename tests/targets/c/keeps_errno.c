// Prints errno after calls of each kind. The lines must be the same with and without the agent.
#include "scenario.h"

#include <errno.h>
#include <pthread.h>
#include <stdint.h>

static volatile size_t huge = SIZE_MAX / 2 - 4096;
static int seen[16];
static int count;

#define AFTER(call) (errno = EDOM, (void)(call), seen[count++] = errno)

// On a new thread, the first sample also reads the thread's name and its stack's bounds.
static void *observe(void *unused) {
    void *block;
    AFTER(block = malloc(100000));
    AFTER(block = realloc(block, 200000));
    AFTER(realloc(block, huge) == NULL);
    AFTER(free(block));
    AFTER(malloc(huge) == NULL);
    AFTER(calloc(huge, huge) == NULL);
    AFTER(posix_memalign(&block, 3, 10) != 0);
    AFTER(free(NULL));
    AFTER(dlsym(RTLD_DEFAULT, "puts"));
    return unused;
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "recorded") == 0) {
        start_recording();
    }
    pthread_t thread;
    pthread_create(&thread, NULL, observe, NULL);
    pthread_join(thread, NULL);
    for (int i = 0; i < count; i++) {
        printf("%d\n", seen[i]);
    }
}

// THREADS threads each allocate ROUNDS blocks of 77 bytes, and free or realloc one another's, so
// that addresses change hands at once. Each also keeps one block of 79 bytes in every hundred.
#include "scenario.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    SLOTS = 16
};

static void *_Atomic slots[SLOTS];
static long rounds;
void *volatile kept;

static void *trade(void *unused) {
    for (long i = 0; i < rounds; i++) {
        void *theirs = atomic_exchange(&slots[i % SLOTS], malloc(77));
        free(i % 4 == 0 ? realloc(theirs, 333) : theirs);
        if (i % 100 == 0) {
            kept = malloc(79);
        }
    }
    return unused;
}

int main(int argc, char **argv) {
    pthread_t threads[256];
    CHECK(argc == 3);
    int count = atoi(argv[1]);
    rounds = atol(argv[2]);
    start_recording();
    for (int i = 0; i < count; i++) {
        CHECK(pthread_create(&threads[i], NULL, trade, NULL) == 0);
    }
    for (int i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
    }
    for (int i = 0; i < SLOTS; i++) {
        free(slots[i]);
    }
    stop_recording();
}

// A collector in small: it suspends the other threads with a signal, wherever they are, and then
// maps, allocates and frees by itself. Arguments: the number of threads and of collections.
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_THREADS = 100,
    SCRATCH = 1 << 16,
    // Small enough for glibc's per-thread cache, so that the real malloc takes no lock.
    BLOCK = 333
};

static sem_t answers;
static int resume_pipe[2];
static atomic_bool is_over;

static void stand_still(int signal) {
    (void)signal;
    int saved_errno = errno;
    char token;
    sem_post(&answers);
    while (read(resume_pipe[0], &token, 1) != 1) {
    }
    sem_post(&answers);
    errno = saved_errno;
}

static void use_mapping(void) {
    char *scratch = mmap(NULL, SCRATCH, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(scratch, SCRATCH / 2, PROT_READ);
    munmap(scratch, SCRATCH);
}

static void use_block(void) {
    free(realloc(malloc(BLOCK), BLOCK - 1));
}

// Each path is another stack, so the agent keeps adding to its tables.
__attribute__((noinline)) static void wander(unsigned path, int depth, void (*work)(void)) {
    if (depth == 0) {
        work();
    } else if (path & 1) {
        wander(path >> 1, depth - 1, work);
        __asm__ volatile("nop");
    } else {
        wander(path >> 1, depth - 1, work);
    }
    __asm__ volatile("");
}

static void *mutate(void *number) {
    free(malloc(BLOCK));
    sem_post(&answers);
    for (unsigned path = 0; !is_over; path++) {
        wander(path, 12, (long)number % 2 == 0 ? use_mapping : use_block);
    }
    return NULL;
}

static void await_answers(int count) {
    while (count > 0) {
        count -= sem_wait(&answers) == 0;
    }
}

int main(int argc, char **argv) {
    int count = atoi(argv[1]);
    pthread_t threads[MOST_THREADS];
    char tokens[MOST_THREADS] = {0};
    if (argc != 3 || count > MOST_THREADS || pipe(resume_pipe) != 0) {
        return 2;
    }
    sem_init(&answers, 0, 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = stand_still}, NULL);
    free(malloc(BLOCK));
    for (long i = 0; i < count; i++) {
        pthread_create(&threads[i], NULL, mutate, (void *)i);
    }
    await_answers(count);
    for (int collection = 0; collection < atoi(argv[2]); collection++) {
        for (int i = 0; i < count; i++) {
            pthread_kill(threads[i], SIGUSR1);
        }
        await_answers(count);
        wander(collection, 13, use_mapping);
        wander(collection, 13, use_block);
        if (write(resume_pipe[1], tokens, count) != count) {
            return 1;
        }
        await_answers(count);
        usleep(100);
    }
    is_over = true;
    for (int i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
    }
    puts("collected");
}

// Never waits: its threads allocate, load libraries and compute, and check their own results.
// The argument is the number of threads besides the first. It ends at the end of its input.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BLOCKS = 256,
    MOST_THREADS = 64
};

typedef double vector __attribute__((vector_size(16)));

static atomic_bool finished;

// Keeps its state in vector registers, and errno set, all through the loop.
static double compute(void) {
    vector sum = {1, 2};
    *(volatile int *)&errno = EDOM;
    for (int i = 0; i < 5000; i++) {
        sum = sum * (vector){0.999, 1.0001} + (vector){i, 1};
    }
    return *(volatile int *)&errno == EDOM ? sum[0] + sum[1] : 0;
}

static int allocate(void) {
    unsigned char *blocks[BLOCKS];
    int wrong = 0;
    for (int i = 0; i < BLOCKS; i++) {
        blocks[i] = memset(malloc(1500 + 16 * i), i, 64); // Too large for a cache without a lock.
    }
    for (int i = 0; i < BLOCKS; i++) {
        wrong += blocks[i][63] != i;
        free(blocks[i]);
    }
    return wrong;
}

static int under_loader_lock(struct dl_phdr_info *info, size_t size, void *data) {
    (void)info, (void)size, (void)data;
    return compute() != 0;
}

static void work_once(double expected, unsigned round) {
    if (compute() != expected || allocate() || !dl_iterate_phdr(under_loader_lock, NULL)) {
        puts("disturbed");
    }
    void *library = round % 16 ? NULL : dlopen("libresolv.so.2", RTLD_NOW);
    if (library) {
        dlclose(library);
    }
}

static void *work(void *expected) {
    for (unsigned round = 0; !finished; round++) {
        work_once(*(double *)expected, round);
    }
    return NULL;
}

int main(int argc, char **argv) {
    pthread_t threads[MOST_THREADS];
    int count = argc > 1 ? atoi(argv[1]) % MOST_THREADS : 0;
    double expected = compute();
    char input = 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    fcntl(0, F_SETFL, O_NONBLOCK);
    for (int i = 0; i < count; i++) {
        pthread_create(&threads[i], NULL, work, &expected);
    }
    puts("ready");
    for (unsigned round = 0; read(0, &input, 1) != 0; round++) {
        work_once(expected, round);
    }
    finished = 1;
    for (int i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
    }
    puts("done");
    return 0;
}

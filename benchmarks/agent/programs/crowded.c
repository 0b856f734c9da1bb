// The native side of Crowded.java.
#include <fcntl.h>
#include <jni.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    UNTOUCHED = 256 << 20,
    RING = 4096,
    BUCKETS = 1 << 22,
};

struct entry {
    struct entry *next;
};

// A hash table, so that neighbours in memory are far apart in the graph.
struct entry **table;
static char *untouched;
static atomic_long longest, longest_held;

static long micros(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

// How long this thread has waited for a core, in all.
static long micros_queued(int statistics) {
    char text[100] = "";
    return pread(statistics, text, sizeof text - 1, 0) > 0 ? atol(strchr(text, ' ')) / 1000 : 0;
}

// Large blocks get a mapping, for which the thread needs the lock that a reader also takes.
static void *churn(void *unused) {
    static void *ring[RING];
    int statistics = open("/proc/thread-self/schedstat", O_RDONLY);
    for (unsigned i = 0, seed = 1;; i++) {
        size_t size = i % 64 == 0 ? 40 << 20 : 16 + (size_t)rand_r(&seed) % 4000;
        long queued = micros_queued(statistics);
        long began = micros();
        char *block = malloc(size);
        block[0] = 1;
        free(size > PAGE ? block : ring[i % RING]);
        ring[i % RING] = size > PAGE ? ring[i % RING] : block;
        long took = micros() - began;
        longest = took > longest ? took : longest;
        long held = took - (micros_queued(statistics) - queued);
        longest_held = held > longest_held ? held : longest_held;
        if (i % 64 == 0) {
            usleep(200);
        }
    }
    return unused;
}

JNIEXPORT void JNICALL Java_Crowded_fill(JNIEnv *env, jclass type, jint count) {
    (void)env;
    (void)type;
    table = calloc(BUCKETS, sizeof *table);
    unsigned seed = 2;
    for (int i = 0; i < count; i++) {
        size_t size = 100 + (size_t)rand_r(&seed) % 200;
        struct entry *entry = memset(malloc(size), 'x', size);
        struct entry **bucket = &table[rand_r(&seed) % BUCKETS];
        entry->next = *bucket;
        *bucket = entry;
    }
    untouched = aligned_alloc(PAGE, UNTOUCHED);
    pthread_t thread;
    pthread_create(&thread, NULL, churn, NULL);
}

JNIEXPORT jlongArray JNICALL Java_Crowded_fared(JNIEnv *env, jclass type) {
    (void)type;
    static unsigned char pages[UNTOUCHED / PAGE];
    jlong figures[3] = {atomic_exchange(&longest, 0), 0, atomic_exchange(&longest_held, 0)};
    mincore(untouched, UNTOUCHED, pages);
    for (size_t i = 0; i < sizeof pages; i++) {
        figures[1] += pages[i] & 1;
    }
    jlongArray array = (*env)->NewLongArray(env, 3);
    (*env)->SetLongArrayRegion(env, array, 0, 3, figures);
    return array;
}

// Takes 40 MiB in each of the ways that its arguments name, and ends.
#include "guarded_stacks.h"

#include <malloc.h>
#include <semaphore.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>

enum {
    MIB = 1 << 20,
    COUNT = 40,
    HEAP_SPACE = 64 << 20,
    SMALL_BLOCK = 4000,
    HOLE = 64 << 10,
    CRUMB = 248,
    NOBODY = 65534
};

static void *blocks[2 * COUNT * MIB / CRUMB];
static sem_t touched;

static void fill(size_t total, size_t size) {
    for (size_t i = 0; i < total / size; i++) {
        blocks[i] = memset(malloc(size), 1, size);
    }
}

static void *large_blocks(void *unused) {
    fill(COUNT * MIB, MIB);
    return unused;
}

static void *small_blocks(void *unused) {
    fill(COUNT * MIB, SMALL_BLOCK);
    return unused;
}

// 40 MiB in use, and as much in holes between the blocks.
static void leave_holes(size_t size) {
    fill(2 * COUNT * MIB, size);
    for (size_t i = 0; i < 2 * COUNT * MIB / size; i += 2) {
        free(blocks[i]);
    }
}

static void *holes(void *unused) {
    leave_holes(HOLE);
    return unused;
}

static void *trimmed_holes(void *unused) {
    leave_holes(HOLE);
    malloc_trim(0);
    return unused;
}

static void *many_holes(void *unused) {
    leave_holes(CRUMB);
    return unused;
}

// Changes the header of this thread's heap, as a later glibc may. glibc does not read it again.
static void *unknown_heap(void *unused) {
    small_blocks(NULL);
    uintptr_t *header = (uintptr_t *)((uintptr_t)blocks[0] & -(uintptr_t)HEAP_SPACE);
    header[3] += 1;
    return unused;
}

static void *touch_stack(void *unused) {
    char array[MIB];
    memset(array, 1, sizeof array);
    sem_post(&touched);
    return unused;
}

// Of a stack of its own making, glibc drops what lies below the thread's last frame. So the memory
// is thread-local.
static void *touch_storage(void *unused) {
#ifdef WITH_STORAGE
    static _Thread_local char array[MIB];
    memset(array, 1, sizeof array);
#endif
    sem_post(&touched);
    return unused;
}

static void await_threads(void) {
    for (int i = 0; i < COUNT; i++) {
        sem_wait(&touched);
    }
}

static void *unjoined_threads(void *unused) {
    for (int i = 0; i < COUNT; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, touch_storage, NULL);
    }
    await_threads();
    return unused;
}

static void *guarded_threads(void *unused) {
    pthread_t threads[COUNT];
    start_guarded_threads(threads, COUNT, touch_stack);
    for (int i = 0; i < COUNT; i++) {
        pthread_join(threads[i], NULL);
    }
    return unused;
}

static void *mapping(void *unused) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    memset(mmap(NULL, COUNT * MIB, PROT_READ | PROT_WRITE, flags, -1, 0), 1, COUNT * MIB);
    return unused;
}

// Its files under /proc then belong to root, and pagemap is for its owner alone.
static void *undumpable(void *unused) {
    if ((getuid() == 0 && setuid(NOBODY) != 0) || prctl(PR_SET_DUMPABLE, 0) != 0) {
        abort();
    }
    return unused;
}

// A way that follows "thread" runs on a new thread, and so in an arena of its own.
int main(int count, char **arguments) {
    static const struct {
        const char *name;
        void *(*run)(void *);
    } ways[] = {
        {"large_blocks", large_blocks},
        {"small_blocks", small_blocks},
        {"unknown_heap", unknown_heap},
        {"holes", holes},
        {"trimmed_holes", trimmed_holes},
        {"many_holes", many_holes},
        {"unjoined_threads", unjoined_threads},
        {"guarded_threads", guarded_threads},
        {"mapping", mapping},
        {"undumpable", undumpable},
    };
    // Without position-independent code, this makes the program's own stubs their addresses.
    void *(*volatile allocate)(size_t) = malloc;
    void (*volatile release)(void *) = free;
    release(allocate(1));
    sem_init(&touched, 0, 0);
    for (int i = 1; i < count; i++) {
        for (size_t way = 0; way < sizeof ways / sizeof *ways; way++) {
            pthread_t thread;
            if (strcmp(arguments[i], ways[way].name) != 0) {
                continue;
            }
            if (strcmp(arguments[i - 1], "thread") == 0) {
                pthread_create(&thread, NULL, ways[way].run, NULL);
                pthread_join(thread, NULL);
            } else {
                ways[way].run(NULL);
            }
        }
    }
    return 0;
}

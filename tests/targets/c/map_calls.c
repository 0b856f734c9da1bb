// Makes mappings in the way that its argument names. Sizes are in units of 64 KiB.
// It says "ready", waits for a line, does that, says "done", and waits for the end of its input.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define UNIT ((size_t)64 << 10)
#define SITE __attribute__((noinline))
#define WRITABLE (PROT_READ | PROT_WRITE)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)
#define MAP(units) ((char *)mmap(NULL, (units) * UNIT, WRITABLE, ANONYMOUS, -1, 0))

static char *older[2];

SITE void whole(void) {
    MAP(3);
    munmap(MAP(100), 100 * UNIT);
}

SITE void trimmed(void) {
    char *start = MAP(20);
    munmap(start, 2 * UNIT);
    munmap(start + 9 * UNIT, 3 * UNIT);
    munmap(start + 18 * UNIT, 2 * UNIT);
}

SITE void fixed(char *start) {
    mmap(start, 4 * UNIT, WRITABLE, ANONYMOUS | MAP_FIXED, -1, 0);
}

SITE void mapped_over(void) {
    fixed(MAP(11) + UNIT);
}

SITE void unmapped_together(void) {
    char *start = MAP(12);
    munmap(start + 4 * UNIT, UNIT);
    munmap(start, 12 * UNIT);
}

SITE void committed(char *start) {
    mprotect(start, 8 * UNIT, WRITABLE);
    mprotect(start + 2 * UNIT, 2 * UNIT, PROT_NONE);
    mprotect(start, UNIT, PROT_READ);
}

SITE void reserved(void) {
    committed(mmap(NULL, 1006 * UNIT, PROT_NONE, ANONYMOUS | MAP_NORESERVE, -1, 0));
}

SITE void grown(char *start) {
    mremap(start, 2 * UNIT, 17 * UNIT, MREMAP_MAYMOVE);
}

SITE void moved(void) {
    grown(MAP(2));
}

SITE void shrunk(void) {
    mremap(MAP(30), 30 * UNIT, 5 * UNIT, 0);
}

SITE void from_before(void) {
    char *start = mremap(older[0], 500 * UNIT, 501 * UNIT, MREMAP_MAYMOVE);
    mremap(start, 501 * UNIT, 502 * UNIT, MREMAP_MAYMOVE);
    munmap(older[1], 10 * UNIT);
}

SITE void failed(void) {
    char *start = MAP(9);
    if (munmap(start + 1, UNIT) == 0 || errno != EINVAL ||
        mmap(NULL, UNIT, PROT_READ, MAP_SHARED, 999, 0) != MAP_FAILED || errno != EBADF) {
        abort();
    }
}

SITE void of_file(void) {
    int file = open("data.bin", O_RDWR | O_CREAT, 0600);
    mmap(NULL, 10 * UNIT, PROT_READ, MAP_SHARED, file, 0);
    close(file);
    unlink("data.bin");
}

SITE void by_malloc(void) {
    memset(malloc(512 * UNIT), 1, UNIT);
}

// Threads get each other's addresses at once. Each leaves 50 mappings.
SITE void *churn(void *unused) {
    for (int i = 0; i < 3000; i++) {
        char *start = MAP(1);
        if (i % 3 == 1) {
            munmap(mremap(start, UNIT, 2 * UNIT, MREMAP_MAYMOVE), 2 * UNIT);
        } else if (i % 60 != 0) {
            munmap(start, UNIT);
        }
    }
    return unused;
}

// The kernel cannot merge these.
SITE void pile_up(int count) {
    size_t page = getpagesize();
    int file = open("pile.bin", O_RDWR | O_CREAT, 0600);
    ftruncate(file, page);
    unlink("pile.bin");
    for (int i = 0; i < count; i++) {
        (void)*(volatile char *)mmap(NULL, page, PROT_READ, MAP_SHARED, file, 0);
    }
}

SITE void only_read(void) {
    volatile char *start = MAP(1024);
    for (size_t at = 0; at < 1024 * UNIT; at += 4096) {
        (void)start[at];
    }
    memset((char *)start, 1, 256 * UNIT);
}

// Random calls within one reservation. Prints how many pages are accessible at the end.
SITE void at_random(int seed) {
    enum {
        PAGES = 512
    };
    static char is_mapped[PAGES], is_accessible[PAGES];
    size_t page = getpagesize();
    // An address that the kernel hands out to nobody else while there are holes.
    char *base = (char *)((uintptr_t)1 << 37);
    srand(seed);
    for (int call = 0; call < 4000; call++) {
        int first = rand() % (PAGES - 24);
        int count = 1 + rand() % 24;
        int protection = rand() % 3 ? WRITABLE : PROT_NONE;
        int kind = rand() % 4;
        char *start = base + first * page;
        if (kind == 0) {
            munmap(start, count * page - 1);
        } else if (kind == 1 && memchr(is_mapped + first, 0, count) == NULL) {
            mprotect(start, count * page, protection);
        } else {
            mmap(start, count * page - 1, protection, ANONYMOUS | MAP_FIXED, -1, 0);
        }
        memset(is_mapped + first, kind != 0, count);
        memset(is_accessible + first, kind != 0 && protection != PROT_NONE, count);
        if (call % 40 == 0) {
            usleep(2000); // Lets flushes fall between the calls.
        }
    }
    int accessible = 0;
    for (int i = 0; i < PAGES; i++) {
        accessible += is_accessible[i];
    }
    printf("%d pages\n", accessible);
}

// Frees every other block, and one large one, on a thread with an arena of its own.
static void *fragment(void *size) {
    static void *blocks[400000];
    char *large = memset(malloc(120 << 10), 1, 120 << 10);
    for (size_t i = 0; i < 400000; i++) {
        blocks[i] = memset(malloc((size_t)size), 1, (size_t)size);
    }
    for (size_t i = 0; i < 400000; i += 2) {
        free(blocks[i]);
    }
    free(large);
    return NULL;
}

static void *end_at_once(void *unused) {
    return unused;
}

static void run(const char *way, int count) {
    pthread_t threads[64];
    if (strcmp(way, "shapes") == 0) {
        void (*shapes[])(void) = {whole,  trimmed, mapped_over, unmapped_together,
                                  moved,  shrunk,  from_before, reserved,
                                  failed, of_file, by_malloc};
        for (size_t i = 0; i < sizeof shapes / sizeof shapes[0]; i++) {
            shapes[i]();
        }
    } else if (strcmp(way, "churn") == 0) {
        for (int i = 0; i < 8; i++) {
            pthread_create(&threads[i], NULL, churn, NULL);
        }
        for (int i = 0; i < 8; i++) {
            pthread_join(threads[i], NULL);
        }
    } else if (strcmp(way, "unjoined") == 0) {
        for (int i = 0; i < 64; i++) {
            pthread_create(&threads[i], NULL, end_at_once, NULL);
        }
    } else if (strcmp(way, "pile") == 0) {
        pile_up(count);
    } else if (strcmp(way, "random") == 0) {
        at_random(count);
    } else if (strcmp(way, "fragment") == 0) {
        pthread_create(&threads[0], NULL, fragment, (void *)(size_t)count);
        pthread_join(threads[0], NULL);
    } else if (strcmp(way, "read") == 0) {
        only_read();
    } else if (strcmp(way, "as-nobody") == 0) { // It can then not open its own pagemap.
        setuid(65534);
        memset(MAP(256), 1, 256 * UNIT);
    } else {
        abort();
    }
}

int main(int argc, char **argv) {
    older[0] = MAP(500);
    older[1] = MAP(10);
    puts("ready");
    fflush(stdout);
    getchar();
    run(argv[1], argc > 2 ? atoi(argv[2]) : 0);
    puts("done");
    fflush(stdout);
    while (getchar() != EOF) {
    }
}

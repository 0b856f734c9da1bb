// A program with its allocator linked in. With -DPREFIXED that is a tiny one beside libc's, under
// the names that Rust's jemalloc crates use. It leaks on each line of input, while threads churn.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noinline, noclone))

#ifdef PREFIXED
static _Alignas(16) char arena[1 << 20];
static atomic_size_t used;
static atomic_size_t frees;

KEEP void *_rjem_malloc(size_t size) {
    return arena + atomic_fetch_add(&used, (size + 15) & ~(size_t)15);
}

KEEP void *_rjem_realloc(void *old, size_t size) {
    return memmove(_rjem_malloc(size), old, 1);
}

#ifdef UNMOVABLE
void _rjem_free(void *block);
__asm__(".text\n.type _rjem_free, %function\n_rjem_free:\n" UNMOVABLE "\n"
        ".size _rjem_free, . - _rjem_free");
#else
KEEP void _rjem_free(void *block) {
    frees += block != NULL;
}
#endif

#define malloc _rjem_malloc
#define realloc _rjem_realloc
#define free _rjem_free
#endif

static void *volatile sink;

static KEEP void leak_some(void) {
    for (int i = 0; i < 100; i++) {
        sink = malloc(1001);
        free(malloc(303));
    }
    sink = realloc(malloc(5), 7007);
#ifndef PREFIXED
    free(strdup("allocated through libc's GOT, and freed directly"));
#endif
    sink = NULL;
}

static void *churn(void *unused) {
    for (size_t size = 1;; size = size % 1000 + 1) {
        char *block = calloc(1, size);
        if (block[size - 1] != 0) {
            abort();
        }
        block[size - 1] = 1;
        free(realloc(block, size + 100));
    }
    return unused;
}

static void show_entry(void) {
    const unsigned char *code = (const unsigned char *)malloc;
    printf("entry %02x%02x%02x%02x%02x\n", code[0], code[1], code[2], code[3], code[4]);
    fflush(stdout);
}

int main(int count, char **arguments) {
    for (int i = count > 1 ? atoi(arguments[1]) : 0; i > 0; i--) {
        pthread_create(&(pthread_t){0}, NULL, churn, NULL);
    }
    show_entry();
    for (char line[100]; fgets(line, sizeof line, stdin);) {
        leak_some();
        show_entry();
    }
    return 0;
}

// Loses blocks in the way that the argument names. Each size is odd and used once.
#include "guarded_stacks.h"
#include "no_ptrace.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

struct node {
    struct node *next;
};

static void *volatile global;
static void *volatile second_global;
static _Thread_local void *volatile thread_local_pointer;
static const char *argument;
static sem_t ready;

// Both tools take a pointer that is left in a register or a live frame for a real one.
static KEEP void wipe(void) {
    volatile char stack[4096];
    memset((char *)stack, 0, sizeof stack);
    free(calloc(1, 8));
}

static KEEP struct node *make_list(int count, size_t size) {
    struct node *head = NULL;
    while (count-- > 0) {
        struct node *node = malloc(size);
        node->next = head;
        head = node;
    }
    return head;
}

static KEEP void nothing(void) {
    puts("stdio keeps a buffer");
}

static KEEP void lists(void) {
    make_list(10, 33);
    global = make_list(5, 51);
}

static KEEP void cycle(void) {
    struct node *head = make_list(3, 41);
    head->next->next->next = head;
}

static KEEP void interior(void) {
    global = (char *)make_list(3, 61) + 13;
    second_global = (char *)malloc(71) + 71; // Past its end.
}

// A header that holds the length is the usual way to keep a block, and so no doubt.
static KEEP void length_header(void) {
    uint64_t *block = malloc(8 + 81);
    block[0] = 81;
    global = block + 1;
}

static KEEP void resizing(void) {
    void *block = realloc(NULL, 11);
    block = realloc(block, 200001);
    global = realloc(block, 91);
    second_global = realloc(malloc(15), 0);
    free(NULL);
    second_global = malloc(0);
    second_global = strdup("lost");
    posix_memalign((void **)&second_global, 64, 101);
}

// The pointer is in memory that was freed, and then in a block that never wrote over it.
static KEEP void stale(void) {
    void **holder = malloc(111);
    holder[5] = malloc(121);
    free(holder);
    global = malloc(111);
    holder = malloc(1001);
    holder[9] = malloc(131);
    free(holder);
}

// The allocator's pointer to the free chunk after such a block points into its last word.
static KEEP void before_free_chunk(void) {
    global = malloc(5000 + 3 * 16);
    global = NULL;
}

static KEEP void mapped(void) {
    void **page = mmap(NULL, 16 << 20, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    page[100000] = malloc(141);
    struct node *large = malloc(1000001);
    large->next = make_list(1, 151);
}

static KEEP void thread_local_storage(void) {
    pthread_key_t key;
    pthread_key_create(&key, NULL);
    pthread_setspecific(key, malloc(161));
    thread_local_pointer = malloc(171);
}

static KEEP void exit_from_frame(void) {
    void *volatile held = malloc(181);
    make_list(1, 191);
    wipe();
    exit(held == NULL);
}

static void free_global(void) {
    free(global);
}

static KEEP void exit_handler(void) {
    global = malloc(201);
    atexit(free_global);
}

static void *lose_and_end(void *unused) {
    make_list(2, 211);
    thread_local_pointer = malloc(221);
    return unused;
}

static KEEP void ended_threads(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        pthread_create(&threads[i], NULL, lose_and_end, NULL);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
    }
}

static void *hold_and_wait(void *unused) {
    void *volatile on_stack = malloc(231);
    thread_local_pointer = malloc(241);
    make_list(1, 251);
    wipe();
    sem_post(&ready);
    while (on_stack) {
        pause();
    }
    return unused;
}

static void *hold_in_register(void *unused) {
    void *held = malloc(261);
    wipe();
    sem_post(&ready);
    for (;;) {
        __asm__ volatile("" : "+r"(held));
    }
    return unused;
}

// Moves a list from block to block, so that a scan in the middle of a realloc would lose it.
static void *keep_resizing(void *unused) {
    struct node *holder = make_list(2, 271);
    sem_post(&ready);
    for (size_t round = 0;; round++) {
        holder = realloc(holder, round % 2 ? 271 : 70001);
        second_global = realloc(second_global, round % 3 ? 281 : 50001);
    }
    return unused;
}

static void start(void *(*run)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, run, NULL);
    sem_wait(&ready);
}

static KEEP void running_threads(void) {
    start(hold_and_wait);
    start(hold_in_register);
}

static KEEP void without_ptrace(void) {
    forbid_ptrace();
    start(hold_and_wait);
}

static KEEP void running_and_ended_threads(void) {
    start(hold_and_wait);
    ended_threads();
}

static KEEP void guarded_running_threads(void) {
    pthread_t threads[3];
    start_guarded_threads(threads, 3, hold_and_wait);
    for (int i = 0; i < 3; i++) {
        sem_wait(&ready);
    }
}

static KEEP void guarded_ended_threads(void) {
    pthread_t threads[4];
    start_guarded_threads(threads, 4, lose_and_end);
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
    }
}

// As a coroutine's stack may be. The only pointer to the small block lies beyond the guard.
static KEEP void guard_in_block(void) {
    size_t page = getpagesize();
    void **stack = aligned_alloc(page, 4 * page);
    stack[2 * page / sizeof *stack] = malloc(351);
    set_guard(stack);
    global = stack;
    second_global = stack + 1;
    wipe();
}

static KEEP void busy_threads(void) {
    start(keep_resizing);
}

static KEEP void forking(void) {
    make_list(1, 331);
    if (fork() == 0) {
        make_list(1, 341);
    } else {
        wait(NULL);
    }
}

static KEEP void library(void) {
    ((void (*)(void))dlsym(dlopen(argument, RTLD_NOW), "keep_blocks"))();
}

static KEEP void many(void) {
    global = make_list(300000, 17);
    make_list(200000, 19);
}

static KEEP void quick_exit_call(void) {
    make_list(1, 291);
    wipe();
    printf("never flushed");
    _exit(0);
}

int main(int count, char **arguments) {
#define SCENARIO(name)                                                                             \
    {                                                                                              \
        #name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        SCENARIO(nothing),
        SCENARIO(lists),
        SCENARIO(cycle),
        SCENARIO(interior),
        SCENARIO(length_header),
        SCENARIO(resizing),
        SCENARIO(stale),
        SCENARIO(before_free_chunk),
        SCENARIO(mapped),
        SCENARIO(thread_local_storage),
        SCENARIO(exit_from_frame),
        SCENARIO(exit_handler),
        SCENARIO(ended_threads),
        SCENARIO(running_threads),
        SCENARIO(busy_threads),
        SCENARIO(running_and_ended_threads),
        SCENARIO(guarded_running_threads),
        SCENARIO(guarded_ended_threads),
        SCENARIO(guard_in_block),
        SCENARIO(library),
        SCENARIO(forking),
        SCENARIO(many),
        SCENARIO(quick_exit_call),
        SCENARIO(without_ptrace),
    };
    argument = arguments[count - 1];
    sem_init(&ready, 0, 0);
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(arguments[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}

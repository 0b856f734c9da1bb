// Threads whose stacks lie in one mapping, apart only by guards that madvise sets. That is how
// glibc 2.42 and later make every stack.
#pragma once

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    INSTALL_GUARD = 102,
    NO_GUARDS_STATUS = 77,
    GUARDED_STACK_SIZE = 2 << 20
};

static void set_guard(void *page) {
    if (madvise(page, getpagesize(), INSTALL_GUARD) != 0) {
        exit(NO_GUARDS_STATUS);
    }
}

static void start_guarded_threads(pthread_t *threads, int count, void *(*run)(void *)) {
    // By a direct call, which the recorder sees no more than it sees glibc's own.
    char *stack =
        (char *)syscall(SYS_mmap, NULL, (size_t)count * GUARDED_STACK_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0L);
    for (int i = 0; i < count; i++, stack += GUARDED_STACK_SIZE) {
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstack(&attributes, stack, GUARDED_STACK_SIZE);
        set_guard(stack);
        pthread_create(&threads[i], &attributes, run, NULL);
        pthread_attr_destroy(&attributes);
    }
}

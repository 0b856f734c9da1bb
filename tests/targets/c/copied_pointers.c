// Calls the allocator through pointers that it copied before the recording, as JNA does. The
// argument names the library in which to look them up; without one they are the process's own.
// Each function is called twice with a size of its own, and one of the two blocks is freed.
#include "scenario.h"

#include <sys/wait.h>
#include <unistd.h>

static void *library = RTLD_DEFAULT;
static void *(*allocate)(size_t);
static void *(*allocate_zeros)(size_t, size_t);
static void *(*allocate_aligned)(size_t, size_t);
static void *(*resize)(void *, size_t);
static void (*release)(void *);
void *volatile kept;

static NAMED void use_pointers(void) {
    for (int keeps = 0; keeps < 2; keeps++) {
        void *blocks[] = {allocate(5001), allocate_zeros(1, 5003), allocate_aligned(64, 5056),
                          resize(NULL, 5007), resize(allocate(5), 500009)};
        for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
            keeps ? (void)(kept = blocks[i]) : release(blocks[i]);
        }
    }
    if (library == RTLD_DEFAULT) {
        release(strdup("allocated through the GOT, and freed through a pointer"));
    }
}

static unsigned long code_digest(void) {
    const void *functions[] = {allocate, allocate_zeros, allocate_aligned, resize, release};
    unsigned long digest = 0;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        for (size_t at = 0; at < 16; at++) {
            digest = digest * 31 + ((const unsigned char *)functions[i])[at];
        }
    }
    return digest;
}

static void use_pointers_in_a_child(void) {
    int status = -1;
    if (fork() == 0) {
        use_pointers();
        _exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
}

int main(int count, char **arguments) {
    library = count > 1 ? dlopen(arguments[1], RTLD_NOW) : library;
    allocate = dlsym(library, "malloc");
    allocate_zeros = dlsym(library, "calloc");
    allocate_aligned = dlsym(library, "memalign");
    resize = dlsym(library, "realloc");
    release = dlsym(library, "free");
    unsigned long original = code_digest();
    for (int round = 0; round < 2; round++) {
        start_recording();
        printf("%s\n", code_digest() == original ? "untouched" : "patched");
        use_pointers();
        fflush(stdout);
        use_pointers_in_a_child();
        stop_recording();
        CHECK(code_digest() == original);
        use_pointers();
    }
}
